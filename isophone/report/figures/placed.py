"""A placed set among the references: the figures of Dang et al., with intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import same_color
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from more_itertools import map_reduce

from isophone.base.progress import counted
from isophone.report.drawing.chart import (
    GREY,
    INK,
    PALE,
    RED,
    Chart,
    key_line,
    plate,
    row_panel,
    symbol_line,
)
from isophone.report.drawing.maps import around, base_map, unbroken
from isophone.report.drawing.roster import Symbol, shortened
from isophone.report.source import Source, Topic, View
from isophone.report.study import Study
from isophone.report.wording import filled, lines_of
from isophone.warehouse.tables import Row

TOP = 10
# A set that was placed with several encoders is shown with the report's.
SETS = """
    select * from placed_sets
    qualify encoder = $encoder
        or not bool_or(encoder = $encoder) over (partition by language)
    order by name, language, encoder
"""
RANKING = f"""
    select rank, neighbor, distance, distance_low, distance_high, p_nearest,
        cosine_similarity, fid, fid_floor, fid_sample_size
    from placements
    where encoder = $encoder and language = $language
    order by rank
    limit {TOP}
"""
CONFUSIONS = f"""
    select predicted_language, predicted_name, rate, mean_probability, base_rate
    from language_confusions
    where encoder = $encoder and role = 'query' and language = $language
    order by rate desc, mean_probability desc
    limit {TOP}
"""
MAP = """
    select neighbor, x, y
    from placement_maps
    left join placements using (encoder, language, neighbor)
    where encoder = $encoder and language = $language
    order by rank, x, y
"""
PLACES = """
    select rank, neighbor, distance, neighbor_latitude as latitude, neighbor_longitude as longitude
    from placements
    where encoder = $encoder and language = $language and neighbor_latitude is not null
    order by rank
"""
SET_PAIRS = """
    select language_a, language_b, distance, distance_low, distance_high
    from set_distances where encoder = $encoder and language_a < language_b
    order by distance
"""
FILLS = ("none", "left", "bottom", "right", "top")
PITCH = 15
MAP_SIZE = 290
MAPPED = 5


@dataclass(frozen=True)
class PlacedSet:
    about: Row
    views: list[View]


def placed_sets(study: Study) -> list[PlacedSet]:
    return [PlacedSet(about, _views(study, about)) for about in study.rows(SETS)]


def key_of(about: Row) -> str:
    """A set placed as `fin` is not the reference Finnish, so it is chosen by another key."""
    return f"{about['language']} placed with {about['encoder']}"


def stamp_of(about: Row) -> str:
    among = filled(", among {space_size} reference languages", about)
    return f"Encoder {shortened(about['encoder'])}{among}."


def sample_of(about: Row) -> str:
    speakers = (
        counted(about["n_speakers"], "speaker") if about["n_speakers"] else "speakers unknown"
    )
    return f"{counted(about['n_clips'], 'clip')}, {about['duration_s']:.0f} s, {speakers}"


def between_sets(study: Study) -> list[View]:
    topic = Topic(
        "set-distances",
        "The placed sets against each other",
        "Measured among the same references as their rankings, and without their stray clips.",
    )
    columns = {
        "Sets": "{language_a} – {language_b}",
        "Distance": "{distance:.2f}",
        "90% interval": "{distance_low:.2f}–{distance_high:.2f}",
    }
    stamp = f"Encoder {shortened(study.space.encoder)}."
    return [study.tabled(topic, columns, SET_PAIRS, stamp)] if study.rows(SET_PAIRS) else []


def _views(study: Study, about: Row) -> list[View]:
    confusions = Topic(
        "confusions",
        f"What the encoder takes {about['name']} for",
        "The encoder's own guesses, among the languages it was trained on. A label that other "
        "languages get just as often is a catch-all, and says little.",
    )
    sound_map = Topic(
        "tsne",
        f"{about['name']} among its neighbours",
        "A t-SNE map with one point for each clip. Only which points lie next to each other "
        "means anything; the axes and the larger gaps do not.",
    )
    return [
        ranking(study, about),
        on_the_map(study, about),
        _view(study, about, confusions, draw_confusions, CONFUSIONS, "The encoder has no labels."),
        _view(study, about, sound_map, lambda chart, rows: draw_map(chart, rows, about), MAP),
    ]


def ranking(source: Source, about: Row, is_plain: bool = False) -> View:
    """A plain one is for readers who have not met the other measures."""
    caption = (
        "The further left its dot is, the more like these recordings a language sounds. The line "
        "shows how far the dot could move if other speakers were recorded, and the percentage is "
        "the chance that the language is the nearest."
    )
    if not is_plain:
        caption += (
            " Cosine similarity and FID are measured on the encoder's own vectors, where recording "
            "conditions count for more."
        )
    topic = Topic("ranking", f"The languages nearest to {about['name']}", caption)
    return _view(source, about, topic, partial(draw_ranking, is_plain=is_plain), RANKING)


def on_the_map(source: Source, about: Row) -> View:
    topic = Topic(
        "map",
        "Where those languages are spoken",
        "The nearest five are numbered, and each grey dot is another language that was compared. "
        "A language is shown as one point, however widely it is spoken.",
    )
    return _view(source, about, topic, partial(_draw_places, about), PLACES)


def _view(
    source: Source,
    about: Row,
    topic: Topic,
    draw: Callable[..., None],
    template: str,
    absence: str = "It takes recordings of three reference languages with this encoder.",
) -> View:
    topic = replace(topic, name=f"placed-{about['language']}-{topic.name}")
    own = {"encoder": about["encoder"], "language": about["language"]}
    if not source.rows(template, **own):
        return View(topic, absence=absence)
    stamp = f"{shortened(about['name'])}: {about['verdict']}. {stamp_of(about)}"
    return source.drawn(topic, draw, [template], stamp, **own)


def _draw_places(about: Row, chart: Chart, rows: list[Row]) -> None:
    nearest = rows[:MAPPED]
    places = [(row["longitude"], row["latitude"]) for row in nearest]
    own = [(about["longitude"], about["latitude"])] * (about["latitude"] is not None)
    shown = np.array(places + own, float)
    shown[:, 0] = unbroken(shown[:, 0])
    area = around(shown, 0.35)
    axes = base_map(chart, area, chart.width - 35)
    others = np.array([(row["longitude"], row["latitude"]) for row in rows])
    axes.plot((others[:, 0] - area.x0) % 360 + area.x0, others[:, 1], "o", color=PALE, ms=2.5)
    points = chart.locate(axes, shown)
    keys, labels = [row["neighbor"] for row in nearest], []
    for row, key, point in zip(nearest, keys, points, strict=False):
        chart.symbols([key], point[None], size=10 - min(row["rank"], MAPPED))
        chart.mark("dot", [key], point, f"{chart.roster[key]}\ndistance {row['distance']:.2f}")
        labels.append(f"{row['rank']}. {chart.roster[key].label}")
    if own:
        axes.add_line(symbol_line(Symbol(RED, "*"), shown[-1], 7)).set_zorder(5)
        labels, keys = [*labels, shortened(about["name"])], [*keys, key_of(about)]
    chart.callouts(axes, labels, [[key] for key in keys], points, points, bbox=plate())


def draw_ranking(chart: Chart, rows: list[Row], is_plain: bool = False) -> None:
    keys = [row["neighbor"] for row in rows]
    labels = [chart.roster[key].label for key in keys] if is_plain else chart.starred(keys)
    is_plain = is_plain or chart.width < 450
    width = chart.width - chart.room_for(labels) - (35 if is_plain else 230)
    axes = row_panel(chart, keys, width, PITCH, labels)
    has_intervals = any(row["distance_low"] is not None for row in rows)
    _dots(axes, rows, "distance", "Distance, with 90% interval" if has_intervals else "Distance")
    axes.hlines(
        range(len(rows)), _values(rows, "distance_low"), _values(rows, "distance_high"), INK, lw=1
    )
    axes.set_xlim(left=0)
    if any(row["p_nearest"] is not None for row in rows):
        chart.text(axes.bbox.x1 + 30, axes.bbox.y1 + 3, "Nearest", size=7, color=GREY, ha="right")

    if not is_plain:
        _draw_raw_measures(chart, rows, width + 44)
    for place, row in enumerate(rows):
        y = axes.bbox.y1 - PITCH * (place + 0.5)
        chart.text(axes.bbox.x1 + 30, y, _chance(row), size=7, ha="right", va="center_baseline")
        tip = lines_of(
            row,
            "distance {distance:.2f}",
            "90% interval {distance_low:.2f}–{distance_high:.2f}",
            "cosine similarity {cosine_similarity:.3f}",
            "FID {fid:,.0f}",
        )
        corners = [(axes.bbox.x0, y - PITCH / 2), (axes.bbox.x1, y + PITCH / 2)]
        chart.mark("area", [keys[place]], corners, f"{chart.roster[keys[place]]}\n{tip}")


def _draw_raw_measures(chart: Chart, rows: list[Row], left: float) -> None:
    _dots(_beside(chart, rows, left), rows, "cosine_similarity", "Cosine similarity")
    if sizes := [row["fid_sample_size"] for row in rows if row["fid"] is not None]:
        frechet = _beside(chart, rows, left + 96)
        frechet.plot(_values(rows, "fid_floor"), range(len(rows)), "|", color=RED, ms=7, mew=1.2)
        _dots(frechet, rows, "fid", f"FID, {sizes[0]} clips")
        frechet.xaxis.set_major_formatter("{x:,g}")
        chart.footnote("The tick is the FID of that reference language against itself.")


def draw_confusions(chart: Chart, rows: list[Row]) -> None:
    places = np.arange(len(rows))
    names = [shortened(row["predicted_name"]) for row in rows]
    axes = chart.panel(chart.width - chart.room_for(names) - 20, PITCH * len(rows))
    axes.barh(places, _values(rows, "rate"), height=0.68, color=PALE)
    (mean,) = axes.plot(_values(rows, "mean_probability"), places, "o", color=INK, ms=3.5)
    (base,) = axes.plot(_values(rows, "base_rate"), places, "|", color=RED, ms=10, mew=1.4)
    base.set_clip_on(False)
    axes.set_yticks(places, names, size=7)
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlim=(0, None), xlabel="Share of clips given the label")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(left=False)
    axes.grid(axis="x")
    axes.legend(
        [Patch(color=PALE), mean, key_line(ls="none", marker="|", color=RED, ms=7, mew=1.4)],
        ["This set", "Its mean probability", "Share on other languages"],
        ncols=1 if chart.is_narrow else 3,
        loc="lower left",
        bbox_to_anchor=(0, 1 + 5 / axes.bbox.height),
    )
    for place, row in enumerate(rows):
        tip = lines_of(
            row,
            "{predicted_name}",
            "{rate:.0%} of the clips",
            "mean probability {mean_probability:.0%}",
            "{base_rate:.1%} on other languages",
        )
        ends = chart.locate(axes, [(0, place), (row["rate"], place)])
        chart.mark("label", [row["predicted_language"]], ends, tip)


def draw_map(chart: Chart, rows: list[Row], about: Row) -> None:
    """The languages of one family share its symbol, so they differ in how it is filled."""
    name = about["name"]
    clouds = map_reduce(rows, lambda row: row["neighbor"], lambda row: (row["x"], row["y"]))
    own = clouds.pop(None, [])
    side = min(MAP_SIZE, chart.width - 20)
    axes = chart.panel(side, side)
    handles = [axes.add_line(symbol_line(Symbol("black", "*"), own, 4.2))]
    handles[0].set_zorder(3)
    symbols = [chart.roster.symbol(key) for key in clouds]
    for turn, (symbol, cloud) in enumerate(zip(symbols, clouds.values(), strict=True)):
        handles.append(axes.add_line(symbol_line(symbol, cloud, 4.6)))
        if namesakes := symbols[:turn].count(symbol):
            fill = FILLS[(namesakes - 1) % len(FILLS)]
            # In greyscale a family's symbol may be white, which would not show as an outline.
            colour = GREY if same_color(symbol.colour, "white") else symbol.colour
            handles[-1].set(fillstyle=fill, mfc=colour, mec=colour, mew=0.9, mfcalt="white")
    axes.margins(0.1)
    axes.autoscale_view()
    axes.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")
    axes.spines[:].set_visible(True)
    labels = [f"{shortened(name)} (placed)"]
    labels += [f"{rank}. {chart.roster[key].label}" for rank, key in enumerate(clouds, 1)]
    if chart.width < 450:
        chart.legend(list(zip(handles, labels, strict=True)))
    else:
        axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.02, 1), labelspacing=0.8)
    everything = chart.locate(axes, [(row["x"], row["y"]) for row in rows])
    middles = chart.locate(axes, [_densest(cloud) for cloud in clouds.values()])
    chart.callouts(axes, labels[1:], [[key] for key in clouds], middles, everything)
    for key, cloud in clouds.items():
        for point in chart.locate(axes, cloud):
            chart.mark("dot", [key], point, str(chart.roster[key]))
    for point in chart.locate(axes, own):
        chart.mark("dot", [key_of(about)], point, f"{name} (placed)")


def _densest(cloud: list[tuple[float, float]]) -> tuple[float, float]:
    """Where to label a language. The mean of its clips may lie among another language's."""
    return min(cloud, key=lambda one: sum(sorted(math.dist(one, other) for other in cloud)[:8]))


def _beside(chart: Chart, rows: list[Row], left: float) -> Axes:
    axes = chart.panel(80, PITCH * len(rows), left)
    axes.set(ylim=(len(rows) - 0.5, -0.5), yticks=[])
    axes.margins(x=0.12)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    return axes


def _dots(axes: Axes, rows: list[Row], column: str, title: str) -> None:
    axes.plot(_values(rows, column), range(len(rows)), "o", color=INK, markersize=4)
    axes.set_xlabel(title)
    axes.grid(axis="x")


def _values(rows: list[Row], column: str) -> np.ndarray:
    return np.array([row[column] for row in rows], float)


def _chance(row: Row) -> str:
    if (chance := row["p_nearest"]) is None:
        return ""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"
