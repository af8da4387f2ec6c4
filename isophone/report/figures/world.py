"""The closest pairs on a map, with its most crowded parts enlarged."""

import numpy as np

from isophone.report.drawing.maps import Area, around, located, map_panel
from isophone.report.drawing.sheet import DASHED, GREY, INK, MOST_LABELS, Sheet, Spec, stacked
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
    where encoder = $encoder and rank in (
        select min(rank) from closest_pairs, unnest([language_a, language_b]) as sides (language)
        where encoder = $encoder group by language
    )
    order by rank desc
"""
WINDOW = (0.2, 0.12)  # the most that one panel enlarges, as shares of the map's width
CROWDED = 12  # the fewest languages worth enlarging
PANELS = "bcd"


def world_map(study: Study) -> View:
    topic = Topic(
        "world-map",
        "The closest pairs on the map",
        "A line joins each language to the one that it sounds most like, if the two are among the "
        "closest 5% of pairs, and the thicker are closer. Each language is one point, however "
        "widely it is spoken. Coastlines are Natural Earth's.",
    )
    absence = "No language with distances has coordinates. `isophone ingest overrides` adds them."
    return study.figure(topic, _draw, PLACES, LINKS, absence=absence, takes_subset=True)


def _draw(sheet: Sheet, rows: list[Row], links: list[Row]) -> Spec:
    sheet.grow(5 * len(rows) * (len(rows) <= MOST_LABELS))
    places = {row["language"]: row for row in located(rows)}
    drawn = [link for link in links if {link["language_a"], link["language_b"]} <= set(places)]
    if len(drawn) < len(links):
        sheet.notes.append(f"Pairs not drawn for lack of coordinates: {len(links) - len(drawn)}.")
    if drawn:
        solid, dashed = {"shape": "stroke"}, {"shape": "stroke", "strokeDash": DASHED}
        sheet.legend({"Within a family or branch": solid, "Any other pair": dashed})
    lines = [
        {"x": a["x"], "y": a["y"], "x2": b["x"], "y2": b["y"]}
        | link
        | {"strokeWidth": np.interp(link["lda_cosine"], (0, 1), (1.3, 0.3))}
        | {"stroke": sheet.roster.symbol(a["language"])["fill"] if is_within else GREY}
        | {"strokeDash": [1, 0] if is_within else DASHED}
        for link in drawn
        for a, b in [(places[link["language_a"]], places[link["language_b"]])]
        for is_within in [link["same_subfamily"]]
    ]

    def panel_of(area: Area, boxes: list[Area], title: str, columns: int = 1) -> Spec:
        inside = {key: row for key, row in places.items() if area.holds(row)}
        own = [one for one in lines if inside.keys() & {one["language_a"], one["language_b"]}]
        # A boxed language is named in its own panel, and here only keeps other names off.
        labels = [row | {"text": ""} if _in(boxes, row) else row for row in inside.values()]
        letters = [
            box._asdict() | {"text": f"({n})"} for box, n in zip(boxes, PANELS, strict=False)
        ]
        layers = [
            sheet.marks("rule", own, clip=True, opacity=0.65),
            *sheet.symbols([*inside.values()], 26 if len(inside) <= 60 else 14),
            sheet.marks("rect", [box._asdict() for box in boxes], fill=None, stroke=INK),
            sheet.marks("text", letters, align="left", baseline="bottom", dx=2, dy=-1),
            sheet.named(labels),
        ]
        return map_panel(sheet, area, layers, columns) | {"title": title}

    whole, boxes = around(list(places.values()), 0.06), list[Area]()
    for _ in PANELS:
        rest = [row for row in places.values() if not _in(boxes, row)]
        if len(rest) >= CROWDED and (box := _crowded_window(rest, whole.x2 - whole.x)):
            boxes.append(box)
    panels = [panel_of(whole, boxes, "(a)" * bool(boxes))]
    panels += [panel_of(box, [], "(b)") for box in boxes[:1]]
    if others := list(zip(boxes, PANELS, strict=False))[1:]:
        columns = 2 if sheet.width > 700 else 1
        panels.append(stacked([panel_of(box, [], f"({n})", columns) for box, n in others], columns))
    return stacked(panels)


def _in(boxes: list[Area], place: Row) -> bool:
    return any(box.holds(place) for box in boxes)


def _crowded_window(places: list[Row], width: float) -> Area | None:
    """The window that holds most of the languages that have little room for a label."""
    points = np.array([(row["x"], row["y"]) for row in places])
    offsets = (points[None] - points[:, None]) / width
    crowding = (np.linalg.norm(offsets, axis=2) < 0.04).sum(axis=1) - 1
    # Each language in turn gives a west edge, and each a south edge.
    columns, rows = ((offsets >= 0) & (offsets <= WINDOW)).transpose(2, 0, 1)
    held = (columns * crowding) @ rows.T
    west, south = np.unravel_index(held.argmax(), held.shape)
    crowd = np.flatnonzero(columns[west] & rows[south] & (crowding > 0))
    if len(crowd) < CROWDED or width < 40:
        return None
    return around([places[number] for number in crowd], 0.09)
