"""Dialect maps, for a study of villages or of languages from one small region."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch, Polygon
from matplotlib.transforms import Bbox
from matplotlib.typing import ColorType
from scipy.spatial.distance import pdist, squareform

from isophone.analytics.arrays import Floats
from isophone.analytics.languages.areas import Areas, areas_of, as_colours, first_dimensions
from isophone.report.drawing.chart import GREY, INK, SPEECH_DISTANCE, Chart, key_line, plate
from isophone.report.drawing.maps import KM_PER_DEGREE, base_map, squeeze_at, unbroken
from isophone.report.drawing.roster import COLOURS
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
SCALE = "YlGnBu_r"
DASHES = (0, (2, 1.5))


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
        longitudes, latitudes = np.array([(r["longitude"], r["latitude"]) for r in self.places]).T
        return np.column_stack([unbroken(longitudes), latitudes])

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

    def view(name: str, title: str, caption: str, draw: Callable[[Chart, Survey], None]) -> View:
        topic = Topic(f"dialect-{name}", title, caption)
        if len(_places(study)) < FEWEST_PLACES:
            return View(topic, absence="It takes three places.")
        if study.is_noise:
            return View(topic, absence=study.worded("These languages cannot be told apart."))
        return study.figure(
            topic,
            lambda chart, pairs, places: draw(chart, Survey(places, pairs)),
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
            "How different each language sounds from the chosen one. Choose another by its name.",
            partial(_draw_from, study.origin),
        ),
    ]


def _draw_beams(chart: Chart, survey: Survey) -> None:
    axes = _draw_areas(chart, survey, ["#f6f7f9"] * len(survey.keys))
    pairs = sorted(survey.areas.borders, key=lambda pair: -survey.distances[pair])
    distances = np.array([survey.distances[pair] for pair in pairs])
    # A thin line in the scale's palest colours could not be seen.
    visible = ListedColormap(colormaps[SCALE](np.linspace(0, 0.75, 256)))
    scale = ScalarMappable(Normalize(0, distances.max() or 1), visible)
    paths = [chart.locate(axes, survey.points[list(pair)]) for pair in pairs]
    widths = np.interp(distances, (0, distances.max()), (4, 0.9))
    chart.lines(paths, colors=scale.to_rgba(distances), linewidths=widths, capstyle="round")
    for pair, path in zip(pairs, paths, strict=True):
        chart.mark("line", [survey.keys[side] for side in pair], path)
    chart.colour_bar(scale, axes, SPEECH_DISTANCE)
    _name_places(chart, axes, survey, paths)


def _draw_colours(chart: Chart, survey: Survey) -> None:
    points = first_dimensions(survey.distances)
    _name_places(chart, _draw_areas(chart, survey, as_colours(points).tolist()), survey)
    if len(points) > 4:
        r = np.corrcoef(pdist(points, "sqeuclidean"), squareform(survey.distances))[0, 1]
        chart.footnote(f"These three dimensions give the distances with r = {r:.2f}.")


def _draw_clusters(nodes: list[Row], chart: Chart, survey: Survey) -> None:
    clusters = [one for one in clusters_of(nodes) if set(one["members"]) & set(survey.keys)]
    number = {key: n for n, cluster in enumerate(clusters) for key in cluster["members"]}
    colours = [f"{colour}88" for colour in COLOURS]
    axes = _draw_areas(chart, survey, [colours[number[key]] for key in survey.keys])
    is_firm = [(one["support"] or 0) >= WELL_SUPPORTED for one in clusters]
    for pair, ends in survey.areas.borders.items():
        a, b = (number[survey.keys[side]] for side in pair)
        if a != b:
            axes.plot(*ends.T, color=INK, lw=1.8, ls="-" if is_firm[a] or is_firm[b] else DASHES)
    _name_places(chart, axes, survey)
    chart.legend(
        [
            *(
                (Patch(color=colours[n]), _cluster_label(chart, one))
                for n, one in enumerate(clusters)
            ),
            (key_line(color=INK, lw=1.8), f"Support of {WELL_SUPPORTED:.0%} or more"),
            (key_line(color=INK, lw=1.8, ls=DASHES), "Less support"),
        ]
    )


def clusters_of(nodes: list[Row]) -> list[Row]:
    """The nodes just under the widest gap between a tree's highest joins."""
    joins = sorted((n for n in nodes if n["language"] is None), key=lambda node: -node["height"])
    gaps = -np.diff([join["height"] for join in joins[:MOST_CLUSTERS]])
    cut = {join["node"] for join in joins[: gaps.argmax() + 1]}
    return [node for node in nodes if node["parent"] in cut and node["node"] not in cut]


def _cluster_label(chart: Chart, cluster: Row) -> str:
    first, *others = cluster["members"]
    support = "" if cluster["support"] is None else f" ({cluster['support']:.0%})"
    return chart.roster[first].label + f" and {len(others)} more" * bool(others) + support


def _draw_from(origin: str | None, chart: Chart, survey: Survey) -> None:
    """With no `origin` on the map, from the most typical place."""
    row = (
        survey.keys.index(origin or "")
        if origin in survey.keys
        else int(survey.distances.sum(axis=1).argmin())
    )
    scale = ScalarMappable(Normalize(0, survey.distances.max() or 1), colormaps[SCALE])
    axes = _draw_areas(chart, survey, scale.to_rgba(survey.distances[row]).tolist())
    chart.colour_bar(scale, axes, SPEECH_DISTANCE)
    title = axes.set_title(f"From {chart.roster[survey.keys[row]].label}")
    chart.follow_choice(
        dict(zip(survey.keys, axes.patches[-len(survey.keys) :], strict=True)), scale, title
    )
    _name_places(chart, axes, survey)


def _draw_areas(chart: Chart, survey: Survey, colours: list[ColorType]) -> Axes:
    corners = np.vstack(survey.areas.cells)
    extent = Bbox([corners.min(axis=0), corners.max(axis=0)])
    room = max(survey.to_scale * extent.size) * np.array([0.04, 0.07]) / survey.to_scale
    axes = base_map(chart, extent.padded(*room), chart.width - 35 - chart.bar_room)
    for cell, colour in zip(survey.areas.cells, colours, strict=True):
        axes.add_patch(Polygon(cell, facecolor=colour, edgecolor=GREY, linewidth=0.3))
    return axes


def _name_places(
    chart: Chart, axes: Axes, survey: Survey, lines: list[Floats] | None = None
) -> None:
    points = chart.locate(axes, survey.points)
    chart.dots(points)
    for key, point in zip(survey.keys, points, strict=True):
        chart.mark("dot", [key], point, chart.roster[key].name)
    if len(points) <= MOST_NAMES:
        labels, owners = zip(
            *((chart.roster[key].label, [key]) for key in survey.keys), strict=True
        )
        chart.callouts(axes, labels, owners, points, points, lines or (), bbox=plate())
    if n_absent := len(survey.pairs["language_b"].unique()) + 1 - len(points):
        chart.footnote(f"Not drawn, for having no place of their own: {n_absent}.")
