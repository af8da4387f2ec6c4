"""Storing facts about languages: built-in ones, official releases and the user's overrides."""

from collections.abc import Iterable
from dataclasses import astuple

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.sql import scalar
from isophone.ingest.languages.asjp import AsjpTables
from isophone.ingest.languages.cldf import Release
from isophone.ingest.languages.labels import Language
from isophone.ingest.languages.overrides import Override
from isophone.ingest.languages.shipped import shipped_rows
from isophone.ingest.store.connection import mark_changed

# A star marks the 40 core concepts. Synonyms are listed in order. `Segments` is IPA, whereas LDND
# is defined on the ASJPcode in `Form`.
INSERT_FORMS = """
insert into raw.asjp_forms
select
    forms.Language_ID as doculect,
    ltrim(parameters.Name, '*') as concept,
    row_number() over (partition by doculect, concept order by forms.position) as synonym,
    forms.Form,
    coalesce(lower(forms.Loan) = 'true', false)
from forms
inner join parameters on forms.Parameter_ID = parameters.ID
where starts_with(parameters.Name, '*') and trim(forms.Form) != '' and doculect is not null
order by forms.position
"""
INSERT_DOCULECTS = """
insert into raw.asjp_doculects
select doculects.ID, doculects.ISO639P3code, doculects.Glottocode, count(distinct concept)
from doculects
inner join raw.asjp_forms on doculects.ID = asjp_forms.doculect
group by all
order by all
"""


def store_languages(con: Connection, languages: Iterable[Language]) -> None:
    """Write the built-in facts of these languages, inside the caller's transaction."""
    rows = {language.key: astuple(language) for language in languages}
    con.execute("delete from raw.languages where language in (select unnest(?))", [list(rows)])
    _insert_rows(con, "raw.languages", rows.values())

    con.execute("delete from raw.releases where not is_official")
    official = {name for (name,) in con.execute("select name from raw.releases").fetchall()}
    built_in = [(*row, False) for row in shipped_rows("releases.csv") if row[0] not in official]
    _insert_rows(con, "raw.releases", built_in)


def store_glottolog(con: Connection, release: Release, rows: Iterable[tuple[object, ...]]) -> None:
    con.execute("delete from raw.glottolog")
    _insert_rows(con, "raw.glottolog", rows)
    _store_release(con, release)


def store_asjp(con: Connection, release: Release, tables: AsjpTables) -> int:
    """Returns the number of word lists stored."""
    positions = pa.array(range(len(tables.forms)), "int64")
    con.register("doculects", tables.doculects)
    con.register("parameters", tables.parameters)
    con.register("forms", tables.forms.append_column("position", positions))
    con.execute("delete from raw.asjp_forms; delete from raw.asjp_doculects")
    con.execute(INSERT_FORMS)
    _store_release(con, release)
    return scalar(con, INSERT_DOCULECTS)


def store_overrides(con: Connection, overrides: Iterable[Override]) -> None:
    con.execute("delete from raw.language_overrides")
    _insert_rows(con, f"raw.language_overrides ({', '.join(Override._fields)})", overrides)
    mark_changed(con)


def _store_release(con: Connection, release: Release) -> None:
    con.execute("delete from raw.releases where name = ?", [release.name])
    con.execute(
        "insert into raw.releases values (?, ?, ?, ?, true)",
        [release.name, release.version, release.licence, release.citation],
    )
    mark_changed(con)


def _insert_rows(con: Connection, table: str, rows: Iterable[tuple[object, ...]]) -> None:
    """One statement for all the rows, where `executemany` would run one for each."""
    if columns := [list(column) for column in zip(*rows, strict=True)]:
        con.execute(
            f"insert into {table} select {', '.join(['unnest(?)'] * len(columns))}", columns
        )
