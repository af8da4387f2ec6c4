"""The user's own glottocode, coordinates, word list or name for a language."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.base.text import composed
from isophone.ingest.languages.classification import built_in_tree, official_tree
from isophone.ingest.languages.coordinates import ALIASES, place_of
from isophone.ingest.languages.labels import fold_name, resolve_label, resolve_labels
from isophone.ingest.languages.word_lists import BuiltInWordLists, word_lists
from isophone.ingest.tables.cells import MISSING
from isophone.ingest.tables.reading import Row, read_table

NO_WORD_LIST = "none"
FACT_COLUMNS = {
    "name": ["language_name"],
    "glottocode": ["glotto_code"],
    **ALIASES,
    "asjp_doculect": ["word_list", "wordlist", "doculect", "asjp"],
}


COLUMN_VALUES = """
    with clips as (from raw.clips natural left join raw.speakers)
    select unnest($1::varchar[])
    intersect (
        select unnest(map_values(attributes)) from clips
        union select unnest([person, gender, corpus]) from clips
    )
    except select unnest([label, language]) from raw.recordings
"""


class FileLine(NamedTuple):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"


class Override(NamedTuple):
    language: str
    name: str | None = None
    glottocode: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    asjp_doculect: str | None = None
    label: str | None = None  # the cell `language` as it was typed


def read_overrides(path: Path) -> dict[FileLine, Override]:
    """The overrides, each under the place in the file that an error about it should name."""
    table = read_table(path, ["language"], FACT_COLUMNS)
    if not FACT_COLUMNS.keys() & set(table.columns):
        raise IsophoneError(
            f"{path} has nothing to override. Add a column named one of: {', '.join(FACT_COLUMNS)}."
        )
    for column in sorted(set(table.columns) - {"language", *FACT_COLUMNS}):
        notify(f"{path}: column {column} is not used.{_suggestion(column, FACT_COLUMNS)}")

    rows = {FileLine(path, row.line): row for row in table.all_rows()}
    parsed = {where: _parse(row, str(where)) for where, row in rows.items()}
    return {
        where: row
        for where, row in parsed.items()
        if row != Override(row.language, label=row.label)
    }


def unit_values(con: Connection, overrides: Iterable[Override]) -> set[str]:
    """The labels that a manifest uses for something other than a language, such as a village.

    A language's full name stays that language, even if a column such as `mother_tongue` has it.
    """
    found = con.execute(COLUMN_VALUES, [[row.label for row in overrides]]).fetchall()
    languages = resolve_labels(label for (label,) in found)
    return {
        label
        for label, language in languages.items()
        if not (language.is_known and fold_name(label) == fold_name(language.name))
    }


def _keyed(overrides: dict[FileLine, Override], values: set[str]) -> dict[FileLine, Override]:
    """Each override under its language's key. The village Bor is not the language `bor`."""
    keyed, lines = {}, dict[str, int]()
    for where, row in overrides.items():
        key = row.language if row.language in values else resolve_label(row.language).key
        keyed[where] = row._replace(language=key)
        if (first := lines.setdefault(key, where.line)) != where.line:
            raise IsophoneError(
                f"{where}: {key} is also on line {first}. Give each language one row."
            )
    return keyed


def _parse(row: Row, where: str) -> Override:
    if not row.cells["language"]:
        raise IsophoneError(f"{where} has no language. Fill it in, or delete the row.")
    facts = {name: cell for name, cell in row.cells.items() if cell not in MISSING}
    latitude, longitude = place_of(facts, where) or (None, None)
    return Override(
        composed(row.cells["language"]),
        " ".join(facts.get("name", "").split()) or None,
        facts.get("glottocode", "").lower() or None,
        latitude,
        longitude,
        facts.get("asjp_doculect"),
        composed(row.cells["language"]),
    )


def check_overrides(
    con: Connection, overrides: dict[FileLine, Override], values: set[str]
) -> list[Override]:
    """The overrides, once their glottocodes and word lists are known to exist.

    `values` are the labels that name no language, from `unit_values`.
    """
    tree = {**built_in_tree(), **official_tree(con)}
    lists = word_lists(con, tree)
    spelling = {name.upper(): name for name in (*lists.doculects, NO_WORD_LIST)}
    checked = []
    for where, override in _keyed(overrides, values).items():
        if (code := override.glottocode) and code not in tree:
            raise IsophoneError(
                f"{where}: Glottolog has no glottocode {code}.{_suggestion(code, tree)} "
                "Look it up at glottolog.org; a new one needs `isophone ingest glottolog PATH`."
            )
        typed = (override.asjp_doculect or "").upper().replace(" ", "_")
        if typed and typed not in spelling:
            remedy = (
                "The built-in table has only some lists; `isophone ingest asjp` brings all."
                if isinstance(lists, BuiltInWordLists)
                else "The table raw.asjp_doculects has their names."
            )
            raise IsophoneError(
                f"{where}: there is no word list {typed}.{_suggestion(typed, spelling)} {remedy}"
            )
        checked.append(override._replace(asjp_doculect=spelling.get(typed)))
    return checked


def _suggestion(typed: str, choices: Collection[str]) -> str:
    close = get_close_matches(typed, choices, cutoff=0.8)
    return f" Did you mean {' or '.join(close)}?" if close else ""
