"""Where one ingest's recordings come from, and the corpus or placed sets that they join."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Literal

from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.sql import scalar
from isophone.base.text import composed
from isophone.ingest.corpora.records import Corpus
from isophone.ingest.languages import Language, resolve_labels
from isophone.ingest.options import IngestOptions

Role = Literal["reference", "query"]
BUILT_IN_ATLAS = "atlas"  # its corpus, and its origin


@dataclass(frozen=True)
class Source:
    role: Role
    origin: str  # the folder, manifest or archive that lists the recordings
    corpus: str
    layout: str
    licence: str | None = None
    citation: str | None = None
    joins_words: bool = False
    is_named: bool = True  # the corpus's name was chosen, and not taken from a path
    prune: bool = False
    is_for_placing: bool = False  # an atlas that stays out of the study
    aliases: Sequence[str] = ()  # other origins that list the same recordings


def audio_source(path: Path, corpus: Corpus, role: Role, options: IngestOptions) -> Source:
    path = path.resolve()
    name = _set_name(path, corpus, options) if role == "query" else _corpus_name(path, corpus)
    return Source(
        role,
        origin=str(path),
        corpus=name_apart_from_atlas(options.name or name),
        layout=corpus.layout,
        licence=corpus.licence,
        citation=corpus.citation,
        joins_words=options.join_words and not corpus.holds_sentences,
        is_named=bool(options.name) or role == "query",
        prune=options.prune,
        aliases=[str(alias.resolve()) for alias in corpus.aliases],
    )


def _corpus_name(path: Path, corpus: Corpus) -> str:
    """A file is often named after its speaker, and this name goes into reports and exports."""
    is_one_recording = corpus.layout == "flat folder" and not path.is_dir()
    return composed(path.parent.name) if is_one_recording else corpus.name


def _set_name(path: Path, corpus: Corpus, options: IngestOptions) -> str:
    """So is a folder that holds one visit. Its name is kept only if that is a language's."""
    may_name = path.is_dir() and not options.language
    if corpus.citation or (may_name and resolve_labels([corpus.name])[corpus.name].is_known):
        return corpus.name
    return f"recording-{hashlib.sha256(bytes(path)).hexdigest()[:6]}"


def name_apart_from_atlas(name: str) -> str:
    """A folder that happens to be called atlas must not pass for the shipped one."""
    return f"{name} (own)" if name == BUILT_IN_ATLAS else name


def corpus_to_join(con: Connection, source: Source, met: Sequence[tuple[str, str, bool]]) -> str:
    """The stored corpus that an unnamed source repeats, is part of, or was moved from.

    `met` has the (corpus, origin, has_moved) of the stored rows that the source speaks of.
    """

    def continues(corpus: str, origin: str, has_moved: bool) -> bool:
        if origin == source.origin:
            return True
        if has_moved:
            # A name that came from the old place follows the move, and a chosen one stays.
            return _namesake(origin, corpus) is None
        folder = Path(origin) if Path(origin).is_dir() else Path(origin).parent
        return Path(source.origin).is_relative_to(folder)

    if source.is_named:
        return source.corpus
    names = {row[0] for row in met if continues(*row)}
    moved = {origin for _, origin, has_moved in met if has_moved and not Path(origin).exists()}
    return names.pop() if len(names) == 1 else _free_name(con, source, moved)


def _free_name(con: Connection, source: Source, moved: set[str]) -> str:
    """Two projects may each have a folder `recordings`, and a speaker `1` in it."""
    own = _namesake(source.origin, source.corpus)
    query = "select distinct corpus, origin from raw.recordings where role = 'reference'"
    stored = [row for row in con.execute(query).fetchall() if row[1] not in moved]
    if own is None:
        return source.corpus

    def is_free(name: str) -> bool:
        places = {_namesake(origin, source.corpus) for corpus, origin in stored if corpus == name}
        return not places or own in places

    return next(filter(is_free, numbered(source.corpus)))


def numbered(name: str) -> Iterator[str]:
    return chain([name], (f"{name} ({number})" for number in count(2)))


def _namesake(origin: str, corpus: str) -> Path | None:
    """The file or folder on the way to `origin` that gave a corpus its name, if one did."""
    name, path = corpus.removesuffix(" (own)"), Path(composed(origin))
    return next((part for part in (path, *path.parents) if name in (part.name, part.stem)), None)


def store_corpus(con: Connection, source: Source) -> bool:
    """Describe the source's corpus in raw.corpora, and say whether that changed anything."""
    key, is_this = [source.role, source.corpus], "role = ? and corpus = ?"
    origins = scalar(con, f"select list(distinct origin) from raw.recordings where {is_this}", key)
    if not origins:
        return False
    columns = "layout, licence, citation, joins_words, is_for_placing, joins_by_columns"
    old = con.execute(f"select {columns} from raw.corpora where {is_this}", key).fetchone()
    new = (source.layout, source.licence, source.citation, source.joins_words)
    if old and (old[0] == "atlas") != (source.layout == "atlas"):
        raise IsophoneError(
            f"An atlas and another corpus cannot both be called {source.corpus}. "
            "Give another --name."
        )
    if old and origins != [source.origin] and not source.is_named:
        # Ingesting one part of a corpus does not change the whole's layout, licence or citation.
        new = (*old[:3], old[3] and source.joins_words)
    elif old:
        new = (source.layout, source.licence or old[1], source.citation or old[2], new[3])
    row = (*new, source.is_for_placing, True)
    if row != old:
        con.execute(f"delete from raw.corpora where {is_this}", key)
        con.execute("insert into raw.corpora values (?, ?, ?, ?, ?, ?, ?, ?)", [*key, *row])
    return row != old


def mark_unfinished(con: Connection, source: Source, is_unfinished: bool = True) -> None:
    """Sentences are embedded before their rows are stored, so nothing else would show this."""
    which = hashlib.sha256(source.origin.encode(errors="replace")).hexdigest()[:16]
    con.execute("delete from raw.meta where key = 'unfinished' and value = ?", [which])
    if is_unfinished:
        con.execute("insert into raw.meta values ('unfinished', ?)", [which])


def drop_empty_corpora(con: Connection) -> None:
    con.execute(
        "delete from raw.corpora where (role, corpus) not in "
        "(select distinct (role, corpus) from raw.recordings)"
    )


def placed_sets(con: Connection) -> dict[str, str]:
    """The `language` of each label that has been placed."""
    query = "select distinct label, language from raw.recordings where role = 'query'"
    return {label: key for label, key in con.execute(query).fetchall() if label}


def name_sets(labels: Iterable[str], placed: Mapping[str, str]) -> dict[str, Language]:
    """Give each label a set of its own, even where two labels mean one language.

    A plain code or name gets its language's key while that is free. Any other label, such as
    `pt-BR`, is kept as written.
    """
    keys = dict(placed)
    languages = resolve_labels(sorted(labels))
    # A label that is its own key goes first, so that `fin` is not pushed aside by `Finnish`.
    for label, language in sorted(languages.items(), key=lambda item: item[0] != item[1].key):
        taken = {key for other, key in keys.items() if other != label}
        wanted = label if _drops_subtags(label, language) else language.key
        others = (f"{language.key}-x-{number}" for number in count(2))
        choices = [keys.get(label, wanted), wanted, label]
        keys[label] = key = next(
            choice for group in (choices, others) for choice in group if choice not in taken
        )
        if key != language.key:
            languages[label] = replace(language, key=key, name=f"{language.name} ({label})")
    return languages


def _drops_subtags(label: str, language: Language) -> bool:
    code = re.split("[-_]", label)[0]
    return code != label and resolve_labels([code])[code].key == language.key
