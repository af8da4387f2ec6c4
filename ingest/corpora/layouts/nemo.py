"""NeMo manifests, and the metadata.jsonl of a Hugging Face audio folder: an object a line."""

from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

from isophone.base.progress import notify
from isophone.ingest.corpora.files import SPLIT_WORDS, Locator, corpus_name, words_of
from isophone.ingest.corpora.labels import LABEL_ALIASES, gender_of, known, span_of
from isophone.ingest.corpora.listings import as_text, first_object, json_rows
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.corpora.unlisted import with_unlisted

PATH_KEYS = ("audio_filepath", "audio_file", "file_name", "path")
# `source_lang` is what is spoken, even where `lang` or `target_lang` is a translation's.
LANGUAGE_KEYS = ("source_lang", "language", *LABEL_ALIASES["language"])
SPEAKER_KEYS = ("speaker", *LABEL_ALIASES["speaker"])
MANIFEST_WORDS = {"manifest", "metadata", *SPLIT_WORDS}


def read(request: Request) -> Corpus | None:
    if not (files := _manifests(request)):
        return None
    rows = chain.from_iterable(
        _recordings(file, request.language)
        for file in files
        if request.in_split([file.name, file.parent.name])
    )
    recordings, aliases = with_unlisted(request, rows), request.aliases(_manifests)
    return Corpus(corpus_name(request.path), "NeMo", recordings, aliases=aliases)


def _manifests(request: Request) -> list[Path]:
    named = request.named(lambda name: ".json" in name and MANIFEST_WORDS & set(words_of(name)))
    return [file for file in named if first_object(file).keys() & PATH_KEYS]


def _first(cells: Mapping[str, str], keys: tuple[str, ...]) -> str | None:
    return next((cells[key] for key in keys if key in cells), None)


def _recordings(file: Path, language: str | None) -> Iterator[Recording]:
    locate = Locator.for_recipe(file.parent)
    language_keys: tuple[str, ...] = LANGUAGE_KEYS
    first = first_object(file)
    # `label` may as well be a speaker or a command word, so it is the last resort.
    if "label" in first and not language and not first.keys() & LANGUAGE_KEYS:
        notify(f"{file.name}: taking `label` for the language; if it is not, give --language")
        language_keys += ("label",)
    has_languages = bool(first.keys() & language_keys)
    for line, row in json_rows(file):
        cells, where = as_text(row), f"{file.name}, line {line}"
        path = _first(cells, PATH_KEYS)
        label = known(_first(cells, language_keys)) or language
        # Without an offset, `duration` only describes the file.
        duration = cells.get("duration", "") if "offset" in cells else ""
        start_s, end_s, problem = span_of(where, cells.get("offset", ""), duration=duration)
        if not path:
            problem = f"{where} is not a JSON object with an audio_filepath"
        elif has_languages and not label:
            problem = f"{where} has no language; fill it in, or give --language"
        yield Recording(
            locate(path) if path else str(file),
            label,
            known(_first(cells, SPEAKER_KEYS)),
            gender_of(cells.get("gender")),
            start_s,
            end_s,
            cells,
            problem=problem,
        )
