"""One encoder's results in a warehouse, and the making of views from queries on them."""

import json
import re
from collections.abc import Callable, Mapping, Sequence

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.progress import plural
from isophone.base.sql import literal
from isophone.ingest.store.freshness import Freshness, build_command, freshness
from isophone.report.drawing.roster import Roster, neighbors_of, shortened
from isophone.report.drawing.sheet import Spec
from isophone.report.source import Source, Topic, View
from isophone.warehouse.matrix import study_names
from isophone.warehouse.publishing import choose_space
from isophone.warehouse.settings import noun_for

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
SETTINGS = "select settings from main_intermediate.int_settings"


class Study(Source):
    """`shown` limits the figures to some languages, and `origin` is for the dialect maps."""

    def __init__(
        self,
        con: Connection,
        encoder: str | None,
        shown: Sequence[str] = (),
        origin: str | None = None,
    ) -> None:
        self.freshness = freshness(con)
        self.space = choose_space(con, encoder)
        super().__init__(con, self.space.encoder)
        self.noun = shortened(noun_for(self.space.unit))
        self.nouns = plural(self.noun)
        self.is_noise = self.space.languages_differ is False
        self.languages = self.rows(LANGUAGES)
        self.analysed = [row for row in self.languages if row["is_analysed"]]
        self.roster = Roster([*self.languages, *neighbors_of(self.rows(PLACED_AMONG))])
        self.notes = self.rows(NOTES)
        self.settings = json.loads(self.rows(SETTINGS)[0]["settings"])
        self.shown = sorted(study_names(con, self.space).many(shown)) if shown else []
        self.origin = study_names(con, self.space).one(origin) if origin else None

    def worded(self, text: str) -> str:
        """Our own words about the study, with its villages or other units called by their name."""

        def noun(found: re.Match[str]) -> str:
            word = self.nouns if found[2] else self.noun
            return word.capitalize() if found[1] == "L" else word

        return re.sub(r"\b([Ll])anguage(s?)\b", noun, text)

    @property
    def stamp(self) -> str:
        space = self.space
        if not space.name:
            return f"Encoder {shortened(space.encoder)}."
        return (
            f"Encoder {shortened(space.encoder)}, in the space {space.name} "
            f"({space.recipe} recipe)."
            + ("" if self.freshness is Freshness.FRESH else " The marts were out of date.")
        )

    def unkept(self, template: str, **values: str) -> pa.Table:
        """For a large result that is needed once."""
        return self._run(self.sql(template, **values))

    def figure(
        self,
        topic: Topic,
        draw: Callable[..., Spec],
        *templates: str,
        absence: str | None = None,
        takes_subset: bool = False,
        **values: str,
    ) -> View:
        """The first query must have rows. A figure of the whole study is no figure of a subset."""
        topic, stamp = self._worded_topic(topic), self.stamp
        if self.shown and not takes_subset:
            return View(topic, absence=f"It is of all the {self.nouns}.")
        if not self.columns(templates[0], **values):
            return View(topic, absence=self._why_empty(templates[0], absence))
        if self.shown:
            stamp += f" Only {len(self.shown)} are shown."
            templates = tuple(self._among_shown(one, **values) for one in templates)
            if not self.columns(templates[0], **values):
                return View(topic, absence=f"It has none of these {self.nouns}.")
        return self.drawn(topic, draw, templates, stamp, **values)

    def table(
        self, topic: Topic, columns: Mapping[str, str], template: str, absence: str | None = None
    ) -> View:
        topic = self._worded_topic(topic)
        if not self.columns(template):
            return View(topic, absence=self._why_empty(template, absence))
        headed = {self.worded(header): form for header, form in columns.items()}
        return self.tabled(topic, headed, template, self.stamp)

    def _among_shown(self, template: str, **values: str) -> str:
        """The query of the rows that are about no other language. A tree keeps its forks."""
        present = self.columns(template, **values).column_names
        keys = ", ".join(literal(key).replace("$", "' || chr(36) || '") for key in self.shown)
        conditions = [
            f"coalesce({column} in ({keys}), true)"
            for column in ("language", "language_a", "language_b")
            if column in present
        ]
        return type(template)(f"from ({template}) where {' and '.join(conditions) or 'true'}")

    def _worded_topic(self, topic: Topic) -> Topic:
        return Topic(topic.name, self.worded(topic.title), self.worded(topic.caption))

    def _run(self, query: str) -> pa.Table:
        try:
            return super()._run(query)
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            if self.freshness is Freshness.MIXED:
                return pa.table({})  # the failed build never reached this mart
            cause = str(error).splitlines()[0]
            raise IsophoneError(
                f"The marts are incomplete, or from an older isophone. {cause} "
                f"Run `{build_command(self._con)}`."
            ) from error

    def _why_empty(self, template: str, otherwise: str | None) -> str:
        if self.freshness is Freshness.MIXED:
            return self.freshness.value
        mart = re.findall(r"\bfrom (\w+)", template)[0]
        own = [row for row in self.notes if row["relation"] == mart]
        causes = " ".join(row["note"].replace("Empty: it", "It") for row in own if row["is_empty"])
        notes = " ".join(row["note"] for row in own)
        return causes or self.worded(otherwise or "") or notes or f"There are too few {self.nouns}."
