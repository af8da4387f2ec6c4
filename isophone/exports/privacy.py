"""Which columns of a table may hold speaker ids, paths or clip vectors."""

import re

from duckdb import DuckDBPyConnection as Connection

from isophone.base.sql import quoted

# `attributes` has every manifest column, and a rejection's `reason` can quote any of them.
PRIVATE_NAMES = {"attributes", "reason", "speaker", "speaker_id"}
PRIVATE_WORDS = {"speaker", "speakers", "path", "paths", "file", "files"}  # in a text column's name
PATHS_NOTICE = "They hold the names and paths of your recordings, so take care in sharing them."
VECTOR_TYPE = re.compile(r"(FLOAT|DOUBLE|DECIMAL\(.*?\))\[|BLOB")
LANGUAGE_VECTORS = {("language_coordinates", "discriminants")}
IDENTIFIERS = """
    with places as (select unnest([path, origin, container]) as path from raw.recordings)
    select speaker from raw.recordings
    union select speaker from clips
    union select parse_filename(path) from places
    union select parse_dirpath(path) from places
    except select language from clips
    except select corpus from clips
"""


def private_columns(con: Connection, table: str, is_mart: bool) -> list[str]:
    """A mart is judged by its names and types. Of a user's table, the text is read as well.

    A mart's text is not, since a speaker called 10 or Brown would match a setting or a
    citation. A test searches every mart instead.
    """
    types = {row[0]: row[1] for row in con.execute(f"describe main.{quoted(table)}").fetchall()}
    identifiers = None if is_mart else Identifiers(con)

    def is_private(name: str, kind: str) -> bool:
        if name.lower() in PRIVATE_NAMES:
            return True
        if VECTOR_TYPE.search(kind):
            return (table, name) not in LANGUAGE_VECTORS
        if not re.search("VARCHAR|ENUM|JSON|UUID|VARIANT", kind):
            return False
        if PRIVATE_WORDS.intersection(_words(name)):
            return True
        return identifiers is not None and identifiers.occur_in(table, name)

    return [name for name, kind in types.items() if is_private(name, kind)]


class Identifiers:
    """The warehouse's speaker ids, file names and folders, as runs of words."""

    def __init__(self, con: Connection) -> None:
        self.con = con
        self.runs = {_words(text or "") for (text,) in con.execute(IDENTIFIERS).fetchall()} - {()}
        self.lengths = {len(run) for run in self.runs}

    def occur_in(self, table: str, column: str) -> bool:
        cells = self.con.execute(
            f"select distinct {quoted(column)}::varchar from main.{quoted(table)}"
        )
        return any(
            words[start : start + length] in self.runs
            for words in (_words(cell or "") for (cell,) in cells.fetchall())
            for length in self.lengths
            for start in range(len(words) - length + 1)
        )


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))
