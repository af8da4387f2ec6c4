"""The closest pairs on a map, with its most crowded part enlarged."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox

from isophone.analytics.arrays import Floats
from isophone.report.drawing.chart import GREY, INK, MOST_LABELS, Chart, key_line, plate
from isophone.report.drawing.maps import around, base_map, unbroken
from isophone.report.source import Topic, View
from isophone.report.study import Study
from isophone.warehouse.tables import Row

PLACES = """
    select language, longitude, latitude
    from language_samples as s
    inner join languages using (language)
    where encoder = $encoder and s.is_analysed and longitude is not null and latitude is not null
    order by language
"""
LINKS = """
    select language_a, language_b, lda_cosine, same_subfamily
    from closest_pairs
    where encoder = $encoder and rank <= 600
    order by rank desc
"""
WINDOW = (0.33, 0.19)  # the most that is enlarged, as shares of the map's width
CROWDED = 14  # the fewest languages worth enlarging
DASHES = (0, (2.5, 1.5))


def world_map(study: Study) -> View:
    topic = Topic(
        "world-map",
        "The closest pairs on the map",
        "Lines join the 5% of pairs that sound most alike, up to 600, and the thicker are closer. "
        "Each language is one point, however widely it is spoken. Coastlines are Natural Earth's.",
    )
    absence = "No language with distances has coordinates. `isophone ingest overrides` adds them."
    return study.figure(topic, _draw, PLACES, LINKS, absence=absence, takes_subset=True)


def _draw(chart: Chart, rows: list[Row], links: list[Row]) -> None:
    points = np.array([(row["longitude"], row["latitude"]) for row in rows])
    points[:, 0] = unbroken(points[:, 0])
    places = dict(zip((row["language"] for row in rows), points, strict=True))
    drawn = [link for link in links if {link["language_a"], link["language_b"]} <= set(places)]
    whole = around(points, 0.11)
    window = _crowded_window(points, whole)
    axes = _panel(chart, whole, 0, places, drawn, window)
    if window:
        axes.add_patch(Rectangle(tuple(window.p0), *window.size, fill=False, color=INK, lw=0.6))
        axes.set_title("(a) All languages")
        detail = _panel(chart, window, axes.bbox.height + 40, places, drawn, None)
        detail.set_title("(b) The boxed area")
    if len(drawn) < len(links):
        chart.footnote(f"Close pairs not drawn for lack of coordinates: {len(links) - len(drawn)}.")
    if drawn:
        chart.legend(
            [
                (key_line(color=GREY), "Within a family or branch"),
                (key_line(color=GREY, linestyle=DASHES), "Any other pair"),
            ]
        )


def _panel(
    chart: Chart,
    area: Bbox,
    down: float,
    places: dict[str, Floats],
    links: list[Row],
    unlabelled: Bbox | None,
) -> Axes:
    axes = base_map(chart, area, chart.width - 35, down)
    lines = _draw_links(chart, axes, places, links)
    keys = [key for key, place in places.items() if area.contains(*place)]
    points = chart.locate(axes, [places[key] for key in keys])
    chart.symbols(
        keys,
        points,
        size=3 if len(places) > MOST_LABELS else 4.5 if unlabelled or chart.is_narrow else 5.5,
    )
    for key, point in zip(keys, points, strict=True):
        chart.mark("dot", [key], point, str(chart.roster[key]))
    named = [
        i for i, key in enumerate(keys) if not (unlabelled and unlabelled.contains(*places[key]))
    ]
    named *= len(places) <= MOST_LABELS
    chart.callouts(
        axes,
        [chart.roster[keys[index]].label for index in named],
        [[keys[index]] for index in named],
        points[named],
        points,
        lines,
        bbox=plate(),
    )
    return axes


def _draw_links(
    chart: Chart, axes: Axes, places: dict[str, Floats], links: list[Row]
) -> list[Floats]:
    pairs = [[link["language_a"], link["language_b"]] for link in links]
    paths = [np.array([places[a], places[b]]) for a, b in pairs]
    is_within = [link["same_subfamily"] for link in links]
    distances = np.array([link["lda_cosine"] for link in links])
    colours = [chart.roster.symbol(a).colour for a, _ in pairs]
    lines = LineCollection(
        paths,
        colors=np.where(np.array(is_within, bool), colours, GREY).tolist(),
        linestyles=["solid" if within else DASHES for within in is_within] or "solid",
        linewidths=np.interp(distances, np.sort(distances)[[0, -1]], [2.2, 0.4]) if links else 0,
    )
    axes.add_collection(lines, autolim=False)
    segments = [chart.locate(axes, path) for path in paths]
    for pair, ends in zip(pairs, segments, strict=True):
        if all(axes.bbox.contains(*end) for end in ends):
            chart.mark("line", pair, ends)
    return segments


def _crowded_window(points: Floats, whole: Bbox) -> Bbox | None:
    """The window that holds most of the languages that have little room for a label."""
    offsets = (points[None] - points[:, None]) / whole.width
    crowding = (np.linalg.norm(offsets, axis=2) < 0.06).sum(axis=1) - 1
    # Each language in turn gives a west edge, and each a south edge.
    columns, rows = ((offsets >= 0) & (offsets <= WINDOW)).transpose(2, 0, 1)
    held = (columns * crowding) @ rows.T
    west, south = np.unravel_index(held.argmax(), held.shape)
    crowd = points[columns[west] & rows[south] & (crowding > 0)]
    if len(crowd) < CROWDED or whole.width < 40:
        return None
    return around(crowd, 0.09)
