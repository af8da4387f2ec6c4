"""What an export says about where its numbers come from."""

from typing import NamedTuple

from isophone.base.progress import plural
from isophone.base.sql import scalar
from isophone.exports.request import Request
from isophone.ingest.measures.records import title_of
from isophone.warehouse.matrix import MEASURES
from isophone.warehouse.publishing import Space
from isophone.warehouse.settings import noun_for

CREDITS = """
    select min(name), licence, citation from sources
    where coalesce(licence, citation) is not null and case kind
        when 'encoder' then name = $encoder
        when 'atlas' then name = $encoder || ' atlas'
        when 'measure' then name = $measure
        else kind != 'software'
    end
    group by licence, citation
    order by all
"""


class Credit(NamedTuple):
    name: str
    licence: str | None
    citation: str | None

    def __str__(self) -> str:
        licence = f" ({self.licence})" if self.licence else ""
        return f"Source {self.name}{licence}. {self.citation or ''}".strip()


def credits(request: Request, space: Space | None = None) -> list[Credit]:
    rows = request.con.execute(
        CREDITS, {"encoder": (space or request.space).encoder, "measure": request.measure}
    )
    return [Credit(*row) for row in rows.fetchall()]


def describe_space(space: Space) -> str:
    made = f"Made by isophone with the encoder {space.encoder} and the {space.recipe} recipe."
    if space.name is None:
        return made
    doubt = f" These {plural(noun_for(space.unit))} cannot be told apart."
    scale = f"{made} lda_cosine is in the space {space.name}."
    return scale + doubt if space.languages_differ is False else scale


def describe_measure(request: Request) -> str:
    meaning = MEASURES.get(request.measure) or f"the difference in {title_of(request.measure)}"
    return f"Distances are {request.measure}: {meaning}."


def provenance(request: Request, space: Space | None = None) -> list[str]:
    return [describe_space(space or request.space), *map(str, credits(request, space))]


def why_empty(request: Request, relation: str) -> str:
    note = scalar(
        request.con,
        "select string_agg(note, ' ') from build_notes where encoder = ? and relation = ?",
        [request.space.encoder, relation],
    )
    return note or "`isophone status` says what the build left out."
