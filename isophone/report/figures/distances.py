"""The distance matrix itself: as a heat map, and from each language's point of view."""

import base64
import io
from itertools import groupby

import numpy as np
import pyarrow as pa
from more_itertools import map_reduce
from PIL import Image

from isophone.analytics.arrays import Floats
from isophone.report.drawing.roster import shortened
from isophone.report.drawing.sheet import (
    CHOSEN,
    DISTANCE_COLOURS,
    INK,
    IS_CHOSEN,
    LABEL_PITCH,
    MOST_LABELS,
    PALE,
    SPEECH_DISTANCE,
    Sheet,
    Spec,
    axis,
    padded,
    panel,
    room_for,
    rows_axis,
    shades,
)
from isophone.report.source import OfPairs, Topic, View
from isophone.report.study import Study
from isophone.warehouse.tables import Row, square_of

MATRIX = OfPairs("""
    select language_a, language_b, lda_cosine
    from language_distances
    where encoder = $encoder and lda_cosine is not null and language_a < language_b
    order by language_a, language_b
""")
BY_FAMILY = """
    select language, family, subfamily
    from language_samples as s
    inner join languages using (language)
    where encoder = $encoder and s.is_analysed
    order by family, subfamily, name, language
"""
PROFILES = """
    select language, n_neighbors, mean_distance, neighbor
    from neighbor_profiles
    where encoder = $encoder and n_neighbors in (1, 2, 4, 8, 16, 32)
    order by n_neighbors, mean_distance, language
"""
NAMED = """inner join languages as a on a.language = language_a
    inner join languages as b on b.language = language_b"""
DOUBTS = """(
            select string_agg(name || ': ' || finding, '; ' order by name, finding)
            from quality_findings as q inner join languages using (language)
            where q.encoder = d.encoder and language in (d.language_a, d.language_b)
        ) as doubts"""
CLOSEST = f"""
    select language_a, language_b, a.name as name_a, b.name as name_b,
        lda_cosine, lda_cosine_low, lda_cosine_high, raw_cosine, fid, fid_floor,
        geographic_km, lexical_ldnd, same_family, {DOUBTS}
    from (
        from language_distances
        where encoder = $encoder and language_a < language_b and not says_little
        order by lda_cosine, raw_cosine, language_a, language_b limit 12
    ) as d
    {NAMED}
    order by lda_cosine, raw_cosine, language_a, language_b
"""
SURPRISES = f"""
    select rank, language_a, language_b, a.name as name_a, b.name as name_b,
        d.lda_cosine, lda_cosine_low, lda_cosine_high, predicted_lda_cosine,
        d.lda_cosine - predicted_lda_cosine as residual,
        lda_cosine_low - predicted_lda_cosine as residual_low,
        lda_cosine_high - predicted_lda_cosine as residual_high, {DOUBTS}
    from regression_residuals
    inner join language_distances as d using (encoder, language_a, language_b)
    {NAMED}
    where encoder = $encoder and rank <= 15 and d.lda_cosine < predicted_lda_cosine
    order by rank
"""
MOST_ISOLATED = 60


def heat_map(study: Study) -> View:
    topic = Topic(
        "distance-heat-map",
        "Every distance, sorted by family",
        "Dark cells are pairs that sound alike. Outlined blocks on the diagonal are families, or "
        "branches of Indo-European; dark cells outside them are likenesses across those lines.",
    )
    return study.figure(topic, _draw_heat_map, MATRIX, BY_FAMILY, takes_subset=True)


def profiles(study: Study) -> View:
    topic = Topic(
        "neighbour-profile",
        "Distance to the nearest neighbours",
        "Each language's mean distance to its nearest 1, 2, 4 and more neighbours. Languages at "
        "the bottom have nothing close in this sample, so their place in a tree means least.",
    )
    return study.figure(topic, _draw_profiles, PROFILES, takes_subset=True)


def closest(study: Study) -> View:
    topic = Topic(
        "closest-pairs",
        "The closest pairs",
        "The interval says where the distance would lie with other speakers. Raw cosine and FID "
        "are measured on the encoder's own vectors; two samples of one language score about the "
        "FID floor. LDND is lexical distance, near 1 for unrelated vocabulary.",
    )
    columns = {
        "Pair": "{name_a} – {name_b}",
        "Distance": "{lda_cosine:.2f}",
        "90% interval": "{lda_cosine_low:.2f}–{lda_cosine_high:.2f}",
        "Raw cosine": "{raw_cosine:.3f}",
        "FID": "{fid:,.0f}",
        "FID floor": "{fid_floor:,.0f}",
        "km": "{geographic_km:,.0f}",
        "LDND": "{lexical_ldnd:.2f}",
        "Same family": "{same_family}",
        "Doubts": "{doubts}",
    }
    return study.table(topic, columns, CLOSEST)


def surprises(study: Study) -> View:
    topic = Topic(
        "closer-than-predicted",
        "Closer than predicted",
        "The pairs that sound most alike beyond what geography and vocabulary predict. The "
        "residual is the distance less the prediction. Its 90% interval is the distance's, moved "
        "likewise, and so takes the prediction as exact.",
    )
    columns = {
        "Rank": "{rank:,}",
        "Pair": "{name_a} – {name_b}",
        "Distance": "{lda_cosine:.2f}[ ({lda_cosine_low:.2f} to {lda_cosine_high:.2f})]",
        "Predicted": "{predicted_lda_cosine:.2f}",
        "Residual": "{residual:.2f}[ ({residual_low:.2f} to {residual_high:.2f})]",
        "Doubts": "{doubts}",
    }
    return study.table(topic, columns, SURPRISES)


def _draw_heat_map(sheet: Sheet, pairs: pa.Table, languages: list[Row]) -> Spec:
    keys, n = [row["language"] for row in languages], len(languages)
    room = room_for(sheet.roster[key].label for key in keys) + 10
    sheet.grow((room + LABEL_PITCH * n + 1) * (n <= MOST_LABELS))
    side = min(sheet.width - room, 36 * n)
    is_named, matrix = side >= LABEL_PITCH * n, square_of(pairs, "lda_cosine", keys)
    domain = padded(matrix, 0)
    sheet.colour_bar(DISTANCE_COLOURS, domain, SPEECH_DISTANCE)
    whole = {"x": 0, "x2": n, "y": 0, "y2": n}
    cells = whole | {"url": _image(matrix, domain, sheet.is_grey), "grid": keys}
    blocks, families = [], []
    for family, run in groupby(range(n), lambda number: sheet.roster[keys[number]].family):
        first, last = (members := list(run))[0], members[-1] + 1
        blocks.append({"x": first, "x2": last, "y": first, "y2": last})
        if not is_named and side * len(members) >= LABEL_PITCH * n:
            families.append({"x": 0, "y": (first + last) / 2, "text": shortened(family)})
    strips = [
        whole | {"language": key, way: number, f"{way}2": number + 1}
        for number, key in enumerate(keys)
        for way in "xy"
    ]
    left = [{"language": key, "y": y + 0.5, "angle": 180} for y, key in enumerate(keys)]
    above = [{"language": key, "x": x + 0.5, "angle": 270} for x, key in enumerate(keys)]
    layers = [
        sheet.marks("image", [cells], aspect=False, smooth=False),
        sheet.marks("rect", blocks, fill=None, stroke="black", strokeWidth=0.4 + 0.4 * is_named),
        sheet.marks("rect", strips, IS_CHOSEN, fill=None, stroke=CHOSEN),
        sheet.marks("text", families, align="right", dx=-4),
        *([*sheet.tags(left, x=-6), *sheet.tags(above, y=-6)] if is_named else []),
    ]
    return panel(layers, side, side, axis((0, n)), axis((n, 0)))


def _image(matrix: Floats, domain: tuple[float, float], is_grey: bool) -> str:
    """A million marks would be too many. Its cells are several pixels wide, lest a viewer blur."""
    levels = np.nan_to_num(np.interp(matrix, domain, (0, 254)).round(), nan=255).astype(np.uint8)
    image = Image.fromarray(levels.repeat(n := max(1000 // len(levels), 1), 0).repeat(n, 1))
    palette = [*shades(np.arange(255), DISTANCE_COLOURS, (0, 254)), "#ffffff"]
    image.putpalette(bytes.fromhex("".join(palette).replace("#", "")))
    (image.convert("L") if is_grey else image).save(file := io.BytesIO(), "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _draw_profiles(sheet: Sheet, rows: list[Row]) -> Spec:
    profiles = map_reduce(rows, lambda row: row["language"])
    if len(profiles) > MOST_LABELS:
        profiles = dict(list(profiles.items())[-MOST_ISOLATED:])
        sheet.notes.append(f"These are the {MOST_ISOLATED} that are furthest from any other.")
    counts = sorted({row["n_neighbors"] for row in rows})
    fills = dict(zip(counts, shades(range(len(counts)), (INK, "#ffffff"), (0, 5)), strict=True))
    sheet.legend({str(count): {"fill": fills[count]} for count in counts}, "Number of neighbours")
    dots = [
        {"x": row["mean_distance"], "y": y, "fill": fills[row["n_neighbors"]], "language": key}
        for y, (key, own) in enumerate(profiles.items())
        for row in own
    ]
    layers = [
        sheet.marks("line", [dot | {"path": dot["y"]} for dot in dots], stroke=PALE, fill=None),
        sheet.marks("point", dots, size=20),
        *sheet.row_names(list(profiles)),
    ]
    width = sheet.width - room_for(sheet.roster[key].label for key in profiles) - 15
    x = axis((0, 1.04 * max(dot["x"] for dot in dots)), "Mean speech distance", grid=True)
    height = len(profiles) * (8.6 if len(profiles) > 20 else 14)
    return panel(layers, width, height, x, rows_axis(len(profiles)))
