"""Running the queries that views are made from, and keeping each as it is shown to the reader."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import dedent

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.sql import literal
from isophone.base.templates import filled
from isophone.ingest.measures.records import title_of
from isophone.report.drawing.rendering import Drawing
from isophone.report.drawing.sheet import Spec
from isophone.warehouse.tables import Row


class OfPairs(str):
    """A query with a row for each pair. A figure gets it as columns, since rows take gigabytes."""


@dataclass(frozen=True)
class Table:
    headers: list[str]
    is_numeric: list[bool]
    rows: list[list[str]]
    languages: list[list[str]]  # those that each row is about


@dataclass(frozen=True)
class Topic:
    """What a view is called, and what it says under its picture or table."""

    name: str
    title: str
    caption: str


@dataclass(frozen=True)
class View:
    topic: Topic
    results: Mapping[str, pa.Table] = field(default_factory=dict)  # by their queries
    stamp: str = ""  # the encoder and space that its numbers come from
    drawing: Drawing | None = None
    table: Table | None = None
    absence: str | None = None  # why there is neither


class Source:
    def __init__(self, con: Connection, encoder: str) -> None:
        self._con, self._encoder = con, encoder
        self._results: dict[str, pa.Table] = {}
        self._rows: dict[str, list[Row]] = {}

    def sql(self, template: str, **values: str) -> str:
        """The query as it is run and shown: each $name becomes a quoted literal."""
        known = {"encoder": self._encoder, **values}
        return re.sub(r"\$(\w+)", lambda name: literal(known[name[1]]), dedent(template).strip())

    def columns(self, template: str, **values: str) -> pa.Table:
        query = self.sql(template, **values)
        if query not in self._results:
            self._results[query] = self._run(query)
        return self._results[query]

    def rows(self, template: str, **values: str) -> list[Row]:
        query = self.sql(template, **values)
        if query not in self._rows:
            self._rows[query] = self.columns(template, **values).to_pylist()
        return self._rows[query]

    def drawn(
        self,
        topic: Topic,
        draw: Callable[..., Spec],
        templates: Sequence[str],
        stamp: str,
        **values: str,
    ) -> View:
        """`draw` gets a sheet and each query's rows."""
        results = {self.sql(one, **values): self.columns(one, **values) for one in templates}
        inputs = [
            (self.columns if isinstance(one, OfPairs) else self.rows)(one, **values)
            for one in templates
        ]
        return View(topic, results, stamp, Drawing(lambda sheet: draw(sheet, *inputs), stamp))

    def tabled(self, topic: Topic, columns: Mapping[str, str], template: str, stamp: str) -> View:
        results = {self.sql(template): self.columns(template)}
        return View(topic, results, stamp, table=table_of(self.rows(template), columns))

    def _run(self, query: str) -> pa.Table:
        return self._con.sql(query).to_arrow_table()


def table_of(rows: Sequence[Row], columns: Mapping[str, str]) -> Table:
    """`columns` has a template for each header. Columns with nothing known are left out."""
    rows = [row | {"title": title_of(row["measure"])} if "measure" in row else row for row in rows]
    cells = {header: [filled(form, row) for row in rows] for header, form in columns.items()}
    shown = {header: column for header, column in cells.items() if any(column)}
    keys = ("language", "language_a", "language_b")
    return Table(
        list(shown),
        [bool(re.search(r":[,.p]", columns[header])) for header in shown],
        [list(row) for row in zip(*shown.values(), strict=True)],
        [[row[key] for key in keys if key in row] for row in rows],
    )
