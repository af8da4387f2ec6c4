"""Dialect maps, for a study of villages or of languages from one small region."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
from scipy.spatial.distance import pdist, squareform

from isophone.analytics.arrays import Floats
from isophone.analytics.languages.areas import Areas, areas_of, as_colours, first_dimensions
from isophone.base.templates import filled
from isophone.report.drawing.maps import (
    KM_PER_DEGREE,
    POLYGON,
    Area,
    located,
    map_panel,
    squeeze_at,
)
from isophone.report.drawing.roster import COLOURS
from isophone.report.drawing.sheet import (
    CHOSEN,
    DASHED,
    GREY,
    IS_CHOSEN,
    SPEECH_DISTANCE,
    Sheet,
    Spec,
    shades,
)
from isophone.report.figures.trees import NODES, WELL_SUPPORTED
from isophone.report.source import OfPairs, Topic, View
from isophone.report.study import Study
from isophone.warehouse.tables import Row, square_of

PLACES = """
    select language, name, longitude, latitude
    from language_samples as s
    inner join languages using (language)
    where encoder = $encoder and s.is_analysed and longitude is not null and latitude is not null
        and language not in (
            select language from quality_findings
            where encoder = $encoder and finding = 'no direction'
        )
    qualify count(*) over (partition by longitude, latitude) = 1
    order by language
"""
PAIRS = OfPairs("""
    select language_a, language_b, lda_cosine, lda_cosine_low, lda_cosine_high, geographic_km
    from language_distances
    where encoder = $encoder and language_a < language_b and lda_cosine is not null
    order by language_a, language_b
""")
FEWEST_PLACES = 3
WIDEST_KM = 1500  # for a study of languages
MOST_CLUSTERS = 8
MOST_NAMES = 60
SCALE = ("#081d58", "#225ea8", "#41b6c4", "#c7e9b4", "#ffffd9")  # from ColorBrewer's YlGnBu


@dataclass(frozen=True)
class Survey:
    """The places, and the distances between them."""

    places: list[Row]
    pairs: pa.Table

    @cached_property
    def keys(self) -> list[str]:
        return [row["language"] for row in self.places]

    @cached_property
    def points(self) -> Floats:
        return np.array([(row["x"], row["y"]) for row in located(self.places)])

    @cached_property
    def to_scale(self) -> Floats:
        return np.array([squeeze_at(self.points[:, 1].mean()), 1])

    @cached_property
    def areas(self) -> Areas:
        """In degrees, though found on a plane that is true to scale."""
        areas = areas_of(self.points * self.to_scale)
        borders = {pair: ends / self.to_scale for pair, ends in areas.borders.items()}
        return Areas([cell / self.to_scale for cell in areas.cells], borders)

    @cached_property
    def distances(self) -> Floats:
        return np.nan_to_num(square_of(self.pairs, "lda_cosine", self.keys))


def is_dialect_study(study: Study) -> bool:
    places = study.rows(PLACES)
    if len(places) < FEWEST_PLACES:
        return False
    survey = Survey(places, pa.table({}))
    extent_km = np.ptp(survey.points * survey.to_scale, axis=0).max() * KM_PER_DEGREE
    return study.space.unit != "language" or extent_km < WIDEST_KM


def _places(study: Study) -> list[Row]:
    return [row for row in study.rows(PLACES) if row["language"] in study.shown or not study.shown]


def maps(study: Study) -> list[View]:
    nodes = study.rows(NODES, tree="overall")

    def view(name: str, title: str, caption: str, draw: Callable[[Sheet, Survey], Spec]) -> View:
        topic = Topic(f"dialect-{name}", title, caption)
        if len(_places(study)) < FEWEST_PLACES:
            return View(topic, absence="It takes three places.")
        if study.is_noise:
            return View(topic, absence=study.worded("These languages cannot be told apart."))
        return study.figure(
            topic,
            lambda sheet, pairs, places: draw(sheet, Survey(places, pairs)),
            PAIRS,
            PLACES,
            takes_subset=name != "clusters",
        )

    return [
        view(
            "beams",
            "Beams between neighbours",
            "A line joins each two neighbouring languages. The darker and thicker it is, the more "
            "alike they sound.",
            _draw_beams,
        ),
        view(
            "colours",
            "The first three dimensions as colour",
            "Multidimensional scaling turns the speech distances into red, green and blue, so "
            "languages that sound alike have like colours. Each area is all that lies nearer to "
            "its language than to any other, and need not be where that is spoken.",
            _draw_colours,
        ),
        view(
            "clusters",
            "Clusters and their isophones",
            "The dendrogram, cut where the gap between two of its joins is widest. A line, the "
            "isophone, runs round the languages that sound alike. Any set of distances can be cut "
            "into clusters, so if the colours change gradually, read the lines as arbitrary.",
            partial(_draw_clusters, nodes),
        ),
        view(
            "distances",
            "Distance from one place",
            "How different each language sounds from one of them.",
            partial(_draw_from, study.origin),
        ),
    ]


def _draw_beams(sheet: Sheet, survey: Survey) -> Spec:
    pairs = sorted(survey.areas.borders, key=lambda pair: -survey.distances[pair])
    distances = [survey.distances[pair] for pair in pairs]
    # A thin line in the scale's palest colour could not be seen.
    scale = SCALE[:-1], (0, max(distances) or 1)
    sheet.colour_bar(*scale, SPEECH_DISTANCE)
    beams = [
        _segment(survey.points[[a, b]])
        | {"language_a": survey.keys[a], "language_b": survey.keys[b], "stroke": stroke}
        | {"strokeWidth": np.interp(survey.distances[a, b], scale[1], (4, 0.9))}
        for (a, b), stroke in zip(pairs, shades(distances, *scale), strict=True)
    ]
    return _map(sheet, survey, ["#f6f7f9"] * len(survey.keys), beams)


def _draw_colours(sheet: Sheet, survey: Survey) -> Spec:
    points = first_dimensions(survey.distances)
    if len(points) > 4:
        r = np.corrcoef(pdist(points, "sqeuclidean"), squareform(survey.distances))[0, 1]
        sheet.notes.append(f"These three dimensions give the distances with r = {r:.2f}.")
    levels = (255 * as_colours(points)).round().astype(np.uint8)
    return _map(sheet, survey, [f"#{bytes(colour).hex()}" for colour in levels])


def _draw_clusters(nodes: list[Row], sheet: Sheet, survey: Survey) -> Spec:
    clusters = [one for one in clusters_of(nodes) if set(one["members"]) & set(survey.keys)]
    number = {key: n for n, cluster in enumerate(clusters) for key in cluster["members"]}
    fills = [shades([0.45], (colour, "#ffffff"), (0, 1))[0] for colour in COLOURS]
    is_firm = [(one["support"] or 0) >= WELL_SUPPORTED for one in clusters]
    borders = [
        _segment(ends) | {"strokeWidth": 1.8, "strokeDash": [1, 0] if firm else [3.5, 3]}
        for pair, ends in survey.areas.borders.items()
        for a, b in [[number[survey.keys[side]] for side in pair]]
        for firm in [is_firm[a] or is_firm[b]]
        if a != b
    ]
    labels = (_cluster_label(sheet, one) for one in clusters)
    sheet.legend({one: {"fill": fill} for one, fill in zip(labels, fills, strict=False)})
    solid, dashed = {"shape": "stroke"}, {"shape": "stroke", "strokeDash": DASHED}
    sheet.legend({f"Support of {WELL_SUPPORTED:.0%} or more": solid, "Less support": dashed})
    return _map(sheet, survey, [fills[number[key]] for key in survey.keys], borders)


def clusters_of(nodes: list[Row]) -> list[Row]:
    """The nodes just under the widest gap between a tree's highest joins."""
    joins = sorted((n for n in nodes if n["language"] is None), key=lambda node: -node["height"])
    gaps = -np.diff([join["height"] for join in joins[:MOST_CLUSTERS]])
    cut = {join["node"] for join in joins[: gaps.argmax() + 1]}
    return [node for node in nodes if node["parent"] in cut and node["node"] not in cut]


def _cluster_label(sheet: Sheet, cluster: Row) -> str:
    first, *others = cluster["members"]
    more = f" and {len(others)} more" * bool(others)
    return sheet.roster[first].label + more + filled(" ({support:.0%})", cluster)


def _draw_from(origin: str | None, sheet: Sheet, survey: Survey) -> Spec:
    """With no `origin` on the map, from the most typical place."""
    typical = int(survey.distances.sum(axis=1).argmin())
    row = survey.keys.index(origin or "") if origin in survey.keys else typical
    scale = SCALE, (0, survey.distances.max() or 1)
    sheet.colour_bar(*scale, SPEECH_DISTANCE)
    title = f"From {sheet.roster[survey.keys[row]].label}"
    return _map(sheet, survey, shades(survey.distances[row], *scale)) | {"title": title}


def _segment(ends: Floats) -> Row:
    return dict(zip(("x", "y", "x2", "y2"), ends.ravel(), strict=True))


def _map(sheet: Sheet, survey: Survey, fills: list[str], lines: Sequence[Row] = ()) -> Spec:
    if n_absent := len(survey.pairs["language_b"].unique()) + 1 - len(survey.keys):
        sheet.notes.append(f"Not drawn, for having no place of their own: {n_absent}.")
    cells = [
        {"x": x, "y": y, "path": n, "language": survey.keys[n], "fill": fills[n]}
        for n, cell in enumerate(survey.areas.cells)
        for x, y in cell
    ]
    places = located(survey.places)
    layers = [
        sheet.marks("line", cells, stroke=GREY, strokeWidth=0.3, **POLYGON),
        sheet.marks("rule", lines, strokeCap="round"),
        sheet.marks("point", places, size=13, fill="white", strokeWidth=0.7),
        sheet.marks("point", places, IS_CHOSEN, size=110, stroke=CHOSEN, strokeWidth=1.4),
        sheet.named(places if len(places) <= MOST_NAMES else []),
    ]
    corners = np.vstack(survey.areas.cells)
    room = max(survey.to_scale * np.ptp(corners, axis=0)) * np.array([0.04, 0.07]) / survey.to_scale
    return map_panel(sheet, Area(*corners.min(axis=0) - room, *corners.max(axis=0) + room), layers)
