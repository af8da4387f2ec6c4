"""One encoder's results in a warehouse, and the making of views from queries on them."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from textwrap import dedent

import duckdb
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, plural
from isophone.base.sql import has_relation, literal
from isophone.ingest.store.freshness import Freshness, build_command, freshness
from isophone.report.drawing.rendering import Drawing
from isophone.report.drawing.roster import Roster, neighbors_of, shortened
from isophone.report.wording import filled
from isophone.warehouse.publishing import choose_space
from isophone.warehouse.settings import noun_for
from isophone.warehouse.tables import Row

LANGUAGES = """
    select language, name, subfamily, family, latitude, longitude, macroarea, asjp_doculect,
        s.n_clips, n_used_clips, s.n_speakers, duration_s, s.is_analysed, is_trained,
        accuracy_before_filter
    from language_samples as s
    inner join languages using (language)
    where encoder = $encoder
    order by name, language
"""
PLACED_AMONG = """
    select neighbor, neighbor_name, subfamily, is_trained
    from placements order by encoder != $encoder, neighbor
"""
NOTES = """
    select relation, note, is_empty from main_intermediate.int_build_notes
    where encoder = $encoder order by all
"""
# For marts that an earlier version built.
PLAIN_NOTES = "select *, false as is_empty from build_notes where encoder = $encoder order by all"
IS_NOISE = "from spaces where encoder = $encoder and not languages_differ"
SETTINGS = "select settings from main_intermediate.int_settings"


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
    queries: list[str]
    drawing: Drawing | None = None
    table: Table | None = None
    absence: str | None = None  # why there is neither


class Study:
    def __init__(self, con: Connection, encoder: str | None) -> None:
        self._con = con
        self._results: dict[str, list[Row]] = {}
        self.freshness = freshness(con)
        self.space = choose_space(con, encoder)
        self.noun = shortened(noun_for(self.space.unit))
        self.nouns = plural(self.noun)
        self.is_noise = bool(self.rows(IS_NOISE))
        self.languages = self.rows(LANGUAGES)
        self.analysed = [row for row in self.languages if row["is_analysed"]]
        self.roster = Roster([*self.languages, *neighbors_of(self.rows(PLACED_AMONG))])
        is_current = has_relation(con, "int_build_notes", "main_intermediate")
        self.notes = self.rows(NOTES if is_current else PLAIN_NOTES)
        self.settings = json.loads(self.rows(SETTINGS)[0]["settings"])

    def worded(self, text: str) -> str:
        """Our own words about the study, with its villages or other units called by their name."""

        def noun(found: re.Match[str]) -> str:
            word = self.nouns if found[2] else self.noun
            return word.capitalize() if found[1] == "L" else word

        return re.sub(r"\b([Ll])anguage(s?)\b", noun, text)

    @property
    def stamp(self) -> str:
        space = self.space
        if not space.space_size:
            return f"Encoder {shortened(space.encoder)}."
        size = counted(space.space_size, self.noun)
        if space.uses_atlas:
            others = counted(space.space_size - space.n_languages, "language")
            size = f"{counted(space.n_languages, self.noun)} and {others} of the atlas"
        return (
            f"Encoder {shortened(space.encoder)}, in a space fitted on "
            f"{size} ({space.recipe} recipe)."
            + ("" if self.freshness is Freshness.FRESH else " The marts were out of date.")
        )

    def sql(self, template: str, **values: str) -> str:
        """The query as it is run and shown: each $name becomes a quoted literal."""
        known = {"encoder": self.space.encoder, **values}
        return re.sub(r"\$(\w+)", lambda name: literal(known[name[1]]), dedent(template).strip())

    def rows(self, template: str, **values: str) -> list[Row]:
        query = self.sql(template, **values)
        if query not in self._results:
            self._results[query] = self._run(query)
        return self._results[query]

    def figure(
        self,
        topic: Topic,
        draw: Callable[..., None],
        *templates: str,
        stamp: str | None = None,
        absence: str | None = None,
        **values: str,
    ) -> View:
        """`draw` gets a chart and each query's rows. The first query must have some."""
        queries = [self.sql(template, **values) for template in templates]
        results = [self.rows(template, **values) for template in templates]
        # A placed set has its own stamp, and is compared with languages whatever the unit is.
        topic = topic if stamp else self._worded_topic(topic)
        if not results[0]:
            return View(topic, queries, absence=self._why_empty(templates[0], absence))
        return View(
            topic, queries, Drawing(lambda chart: draw(chart, *results), stamp or self.stamp)
        )

    def table(
        self, topic: Topic, columns: Mapping[str, str], template: str, absence: str | None = None
    ) -> View:
        queries, rows = [self.sql(template)], self.rows(template)
        topic = self._worded_topic(topic)
        columns = {self.worded(header): form for header, form in columns.items()}
        if not rows:
            return View(topic, queries, absence=self._why_empty(template, absence))
        return View(topic, queries, table=table_of(rows, columns))

    def _worded_topic(self, topic: Topic) -> Topic:
        return Topic(topic.name, self.worded(topic.title), self.worded(topic.caption))

    def _run(self, query: str) -> list[Row]:
        try:
            return self._con.sql(query).to_arrow_table().to_pylist()
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            if self.freshness is Freshness.MIXED:
                return []  # the failed build never reached this mart
            cause = str(error).splitlines()[0]
            raise IsophoneError(
                f"The marts are incomplete. {cause} Run `{build_command(self._con)}`."
            ) from error

    def _why_empty(self, template: str, otherwise: str | None) -> str:
        if self.freshness is Freshness.MIXED:
            return self.freshness.value
        mart = re.findall(r"\bfrom (\w+)", template)[0]
        own = [row for row in self.notes if row["relation"] == mart]
        causes = " ".join(row["note"].replace("Empty: it", "It") for row in own if row["is_empty"])
        notes = " ".join(row["note"] for row in own)
        return causes or self.worded(otherwise or "") or notes or f"There are too few {self.nouns}."


def table_of(rows: Sequence[Row], columns: Mapping[str, str]) -> Table:
    """`columns` has a template for each header. Columns with nothing known are left out."""
    cells = {header: [filled(form, row) for row in rows] for header, form in columns.items()}
    shown = {header: column for header, column in cells.items() if any(column)}
    keys = ("language", "language_a", "language_b")
    return Table(
        list(shown),
        [":" in columns[header] for header in shown],
        [list(row) for row in zip(*shown.values(), strict=True)],
        [[row[key] for key in keys if key in row] for row in rows],
    )
