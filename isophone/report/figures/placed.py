"""A placed set among the references: the figures of Dang et al., with intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from more_itertools import map_reduce

from isophone.base.templates import filled
from isophone.place.verdict import ranks_languages
from isophone.report.drawing.maps import around, located, map_panel
from isophone.report.drawing.roster import COLOURS, SHAPES, STAR, shortened
from isophone.report.drawing.sheet import (
    CHOSEN,
    INK,
    IS_CHOSEN,
    PALE,
    RED,
    Sheet,
    Spec,
    axis,
    padded,
    panel,
    room_for,
    rows_axis,
    stacked,
)
from isophone.report.source import Source, Topic, View
from isophone.report.study import Study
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
TICK = {"shape": "M-.15,-1.6H.15V1.6H-.15Z", "fill": RED, "stroke": RED}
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
        _view(study, about, sound_map, partial(draw_map, about), MAP),
    ]


def ranking(source: Source, about: Row, is_plain: bool = False) -> View:
    """A plain one is for readers who have not met the other measures."""
    caption = (
        "The further left its dot is, the more like these recordings a language sounds: 0 is the "
        "same, and 1 is no likeness. The line shows how far the dot could move with other speakers."
    )
    if not is_plain:
        caption += (
            " Cosine similarity and FID are measured on the encoder's own vectors, where recording "
            "conditions count for more."
        )
    topic = Topic("ranking", f"The languages nearest to {about['name']}", caption)
    return _view(source, about, topic, partial(draw_ranking, about, is_plain=is_plain), RANKING)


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
    draw: Callable[..., Spec],
    template: str,
    absence: str = "It takes recordings of three reference languages with this encoder.",
) -> View:
    topic = replace(topic, name=f"placed-{about['language']}-{topic.name}")
    own = {"encoder": about["encoder"], "language": about["language"]}
    if not source.rows(template, **own):
        return View(topic, absence=absence)
    stamp = f"{shortened(about['name'])}: {about['verdict']}. {stamp_of(about)}"
    return source.drawn(topic, draw, [template], stamp, **own)


def _draw_places(about: Row, sheet: Sheet, rows: list[Row]) -> Spec:
    own = [about | {"language": key_of(about)}] * (about["latitude"] is not None)
    shown = located([*(row | {"language": row["neighbor"]} for row in rows[:MAPPED]), *own])
    nearest, area = shown[: len(rows[:MAPPED])], around(shown, 0.35)
    others = [{"x": (r["longitude"] - area.x) % 360 + area.x, "y": r["latitude"]} for r in rows]
    labels = [
        one | {"text": f"{row['rank']}. {sheet.roster[one['language']].label}"}
        for one, row in zip(nearest, rows, strict=False)
    ]
    labels += [one | {"text": shortened(about["name"])} for one in shown[len(nearest) :]]
    layers = [
        sheet.marks("point", others, size=7, fill=PALE, stroke=None, clip=True),
        *sheet.symbols(nearest, 45),
        sheet.marks("point", shown[len(nearest) :], shape=STAR, size=80, fill=RED),
        sheet.callouts(labels, (5, 12, 20, 30)),
    ]
    return map_panel(sheet, area, layers)


def draw_ranking(about: Row, sheet: Sheet, rows: list[Row], is_plain: bool = False) -> Spec:
    keys, height = [row["neighbor"] for row in rows], PITCH * len(rows)
    labels = [sheet.roster[key].label for key in keys] if is_plain else sheet.starred(keys)
    has_chances = not is_plain and ranks_languages(about) and rows[0]["p_nearest"] is not None
    is_plain = is_plain or sheet.width < 450
    width = sheet.width - room_for(labels) - (45 if is_plain else 240)

    def column(name: str, **others: str) -> list[Row]:
        return [
            {
                "language": row["neighbor"],
                "x": row[name],
                "y": y,
                "tip": filled(f"{{{name}:.3g}}", row),
            }
            | {channel: row[other] for channel, other in others.items()}
            for y, row in enumerate(rows)
        ]

    def dots(name: str, width: float, x: Spec, *layers: Spec) -> Spec:
        own = sheet.marks("point", column(name), fill=INK)
        return panel([*layers, own], width, height, x, rows_axis(len(rows)))

    chances = [{"y": y, "text": _chance(row)} for y, row in enumerate(rows) if has_chances]
    chances += [{"y": -1, "text": "Nearest"}] * has_chances
    highest = max(1, *(row["distance_high"] or row["distance"] for row in rows))
    title = "Distance" + ", with 90% interval" * (rows[0]["distance_low"] is not None)
    layers = [
        sheet.marks("rule", column("distance_low", x2="distance_high"), strokeWidth=1),
        sheet.marks("text", chances, x=width + 30, align="right"),
        *sheet.row_names(keys, labels),
    ]
    panels = [dots("distance", width, axis((0, highest), title, grid=True), *layers)]
    for name, title in (("cosine_similarity", "Cosine similarity"), ("fid", "FID, {} clips")):
        if is_plain or not (known := [row for row in rows if row[name] is not None]):
            continue
        floors = column("fid_floor") if name == "fid" else []
        domain = padded([row["x"] for row in column(name) + floors], 0.12)
        x = axis(domain, title.format(known[0]["fid_sample_size"]), grid=True, tickCount=3)
        panels.append(dots(name, 80, x, sheet.marks("point", floors, **TICK)))
        sheet.notes += ["The tick is that reference's FID against itself."] * bool(floors)
    return stacked(panels, 3)


def draw_confusions(sheet: Sheet, rows: list[Row]) -> Spec:
    def column(name: str, **more: float) -> list[Row]:
        tips = (filled(f"{{predicted_name}}: {{{name}:.1%}}", row) for row in rows)
        return [{"x": rows[y][name], "y": y, "tip": tip, **more} for y, tip in enumerate(tips)]

    names = [{"y": y, "text": shortened(row["predicted_name"])} for y, row in enumerate(rows)]
    layers = [
        sheet.marks("rule", column("rate", x2=0), stroke=PALE, strokeWidth=10),
        sheet.marks("point", column("mean_probability"), fill=INK),
        sheet.marks("point", column("base_rate"), **TICK),
        sheet.marks("text", names, x=-5, align="right"),
    ]
    bar = {"shape": "square", "fill": PALE, "stroke": PALE}
    sheet.legend({"This set": bar, "Its mean probability": {"fill": INK}, "Share on others": TICK})
    highest = max(
        row[name] or 0 for row in rows for name in ("rate", "mean_probability", "base_rate")
    )
    x = axis((0, 1.05 * highest), "Share of clips given the label", grid=True, format=".0%")
    width = sheet.width - room_for(str(name["text"]) for name in names) - 15
    return panel(layers, width, PITCH * len(rows), x, rows_axis(len(rows)))


def draw_map(about: Row, sheet: Sheet, rows: list[Row]) -> Spec:
    """Relatives would share their family's symbol, so here each language has its own."""
    clouds = map_reduce(rows, lambda row: row["neighbor"], lambda row: (row["x"], row["y"]))
    own, look = clouds.pop(None, []), {"shape": STAR, "fill": "black"}
    points, labels, entries = [], [], {f"{shortened(about['name'])} (placed)": look}
    for n, (key, cloud) in enumerate(clouds.items()):
        text = f"{n + 1}. {sheet.roster[key].label}"
        entries[text] = {"shape": SHAPES[n % len(SHAPES)], "fill": COLOURS[n % len(COLOURS)]}
        points += [{"x": x, "y": y, "language": key, **entries[text]} for x, y in cloud]
        labels.append({"text": text} | dict(zip("xy", _densest(cloud), strict=True)))
    points += [{"x": x, "y": y, "language": key_of(about), **look} for x, y in own]
    sheet.legend(entries)
    obstacles = [{"x": one["x"], "y": one["y"], "text": ""} for one in points]
    layers = [
        sheet.marks("point", points, size=20),
        sheet.marks("point", points, IS_CHOSEN, size=30, stroke=CHOSEN, strokeWidth=1),
        sheet.callouts(labels + obstacles, (8, 15, 25, 40, 60), fontWeight="bold"),
    ]
    x, y = (
        axis(padded([row[way] for row in rows], 0.1), f"t-SNE {n}", labels=False, ticks=False)
        for n, way in enumerate("xy", 1)
    )
    return panel(layers, side := min(MAP_SIZE, sheet.width - 25), side, x, y)


def _densest(cloud: list[tuple[float, float]]) -> tuple[float, float]:
    """Where to label a language. The mean of its clips may lie among another language's."""
    return min(cloud, key=lambda one: sum(sorted(math.dist(one, other) for other in cloud)[:8]))


def _chance(row: Row) -> str:
    chance = row["p_nearest"]
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"
