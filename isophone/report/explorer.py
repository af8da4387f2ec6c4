"""What the map and its panel are made from. data/map.js and data/panel.js show it."""

from collections.abc import Iterable, Sequence
from typing import Any

from more_itertools import map_reduce

from isophone.base.progress import counted
from isophone.ingest.languages.labels import codes_of, names_of
from isophone.ingest.measures.records import SHIPPED_TITLES, TITLES
from isophone.place.wording import sample_of
from isophone.report.drawing.maps import ground, located
from isophone.report.drawing.rendering import compiled
from isophone.report.drawing.roster import STAR, Roster
from isophone.report.drawing.sheet import CHOSEN, MOST_LABELS, RED, Sheet, Spec, axis, panel, shades
from isophone.report.figures.placed import key_of
from isophone.report.source import Source
from isophone.warehouse.tables import Row

# The page puts the chosen languages in place of these. No name can hold that character.
SIDES = {"a": "\0a", "b": "\0b"}
RANKING = """
    select neighbor, distance, distance_low, distance_high, cosine_similarity, fid
    from placements where encoder = $encoder and language = $a order by rank
"""
PLACED_PAIR = "from placements where encoder = $encoder and language = $a and neighbor = $b"
SET_PAIRS = "from set_distances where encoder = $encoder and language_a = $a"
REFERENCES = """
    select distinct on (neighbor) neighbor as language, neighbor_latitude as latitude,
        neighbor_longitude as longitude, neighbor_clips as n_clips, neighbor_speakers as n_speakers
    from placements order by neighbor, encoder != $encoder, language
"""
COLOURS = shades(range(21), ("#140e36", "#641a80", "#b73779", "#f7705c", "#fdf0d0"), (0, 20))
FIRST = f"datum.n <= {MOST_LABELS}"
IN_VIEW = "inrange(datum.x, domain('x')) && inrange(datum.y, domain('y'))"


def explorer_data(
    source: Source,
    roster: Roster,
    sets: Sequence[Row],
    explanations: Iterable[Row],
    studied: Sequence[Row] = (),
    are_languages: bool = True,
) -> Row:
    """`studied` are rows of the study, with their `doubts`. References are for the sets alone."""
    # A village called cat is not Catalan.
    suffix = "" if are_languages else " (reference)"
    entries = {row["language"]: _entry(roster, row, are_languages) for row in studied}
    for row in source.rows(REFERENCES):
        entry = _entry(roster, row | {"is_analysed": True}) | {"isReference": True}
        entries.setdefault(row["language"] + suffix, entry)
    reasons = map_reduce(explanations, lambda row: (row["encoder"], row["language"]))
    for about in sets:
        own = reasons.get((about["encoder"], about["language"]), [])
        entries[key_of(about)] = _set_entry(source, about, own, suffix)
    known = [
        entry | {"language": key} for key, entry in entries.items() if entry["latitude"] is not None
    ]
    for place in located(known):
        entries[place["language"]] |= {"x": place["x"], "y": place["y"]}
    languages = [entry | {"key": key} for key, entry in entries.items()]
    return {"languages": languages, "colours": COLOURS, "titles": TITLES | SHIPPED_TITLES}


def _entry(roster: Roster, row: Row, is_language: bool = True) -> Row:
    key, language = row["language"], roster[row["language"]]
    sizes = {"clip": row["n_clips"], "speaker": row["n_speakers"]}
    facts = [language.family, *(counted(size, noun) for noun, size in sizes.items() if size)]
    facts += ["speakers unknown"] * (not row["n_speakers"])
    facts += ["the encoder was not trained on it"] * (language.is_trained is False)
    too_little = [{"finding": "too little speech", "detail": "It has too little speech."}]
    return roster.symbol(key) | {
        "name": language.name,
        "code": key,
        "labels": [*codes_of(key), *names_of(key), row.get("glottocode") or key] * is_language,
        "about": " · ".join(facts),
        "doubts": (row.get("doubts") or []) if row["is_analysed"] else too_little,
        **{side: row[side] for side in ("latitude", "longitude")},
    }


def _set_entry(source: Source, about: Row, explanations: list[Row], suffix: str) -> Row:
    encoder, own = about["encoder"], {"encoder": about["encoder"], "a": about["language"]}

    def pair(row: Row) -> Row:
        ends = {"low": row["distance_low"], "high": row["distance_high"]}
        raw = {"similarity": row.get("cosine_similarity"), "fid": row.get("fid")}
        numbers = {"distance": row["distance"]} | ends | raw
        return {name: value and round(value, 5) for name, value in numbers.items()}

    pairs = [(row["neighbor"] + suffix, pair(row)) for row in source.rows(RANKING, **own)]
    pairs += [
        (key_of({"encoder": encoder, "language": row["language_b"]}), pair(row))
        for row in source.rows(SET_PAIRS, **own)
    ]
    return {
        "name": f"{about['name']} (placed)",
        "set": about["language"],
        "labels": [about["language"], about["name"]],
        "about": f"{about['verdict'].capitalize()} · {sample_of(about)}",
        "summary": about["summary"],
        "doubts": [{"finding": "", "detail": caveat} for caveat in about["caveats"]],
        "pairs": pairs,
        "explanations": [row | {"language_b": row["language_b"] + suffix} for row in explanations],
        "sql": {
            "nearest": source.sql(RANKING, **own),
            "pair": source.sql(PLACED_PAIR, encoder=encoder, **SIDES),
            "sets": source.sql(f"{SET_PAIRS} and language_b = $b", encoder=encoder, **SIDES),
        },
        **{"shape": STAR, "fill": RED},
        **{side: about[side] for side in ("latitude", "longitude")},
    }


def explorer_map(sheet: Sheet) -> Spec:
    """In pixels. The page gives it its size, its extent and the rows of `places` and `links`."""

    def of(name: str, kind: str, columns: str, **style: Any) -> Spec:
        layer = sheet.marks(kind, [dict.fromkeys(columns.split(), 0)], clip=True, **style)
        return layer | {"data": {"name": name}}

    # A size that is made anew at each pan or zoom has the labels placed again.
    layout = {"size": {"signal": "zoom && [width, height]"}, "avoidMarks": ["dots_marks"]}
    names = sheet.callouts(
        [{"x": 0, "y": 0, "text": ""}],
        (7, 16),
        layout=layout,
        where=IN_VIEW,
        fontSize={"expr": "datum.isNear ? 13 : 11"},
        fontWeight={"expr": "datum.isNear ? 'bold' : 'normal'"},
    )
    names["transform"] += [{"window": [{"op": "row_number", "as": "n"}]}, {"filter": FIRST}]
    sheet.datasets |= {"places": [], "links": []}
    layers = [
        *ground(sheet, "zoom_x", "zoom_y", "width", fontSize=12),
        of("links", "rule", "x y x2 y2 strokeWidth", stroke=CHOSEN, opacity=0.6),
        of("places", "point", "x y fill shape size stroke strokeWidth") | {"name": "dots"},
        names | {"data": {"name": "places"}},
    ]
    figure = panel(layers, 900, 500, axis((-180, 180)), axis((-90, 90)))
    zoom = {"name": "zoom", "select": {"type": "interval", "clear": False}, "bind": "scales"}
    figure["layer"][0]["params"] = [zoom]
    spec = compiled(sheet, figure | {"autosize": "none", "padding": 0})
    for signal in (one for one in spec["signals"] if one["name"] in ("zoom_x", "zoom_y")):
        signal["value"] = [0, 1]
    # Vega-Lite keeps the pointer from all but the layer that zooms.
    for mark in spec["marks"]:
        mark["interactive"] = mark.get("name") in ("dots_marks", f"{names['name']}_marks")
    return spec
