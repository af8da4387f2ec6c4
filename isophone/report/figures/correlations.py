"""Speech distance against geography and vocabulary."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import Floats
from isophone.base.templates import filled, p_is
from isophone.report.drawing.rendering import Drawing
from isophone.report.drawing.sheet import (
    BLUE,
    CHOSEN,
    GREY,
    INK,
    RED,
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
from isophone.report.source import OfPairs, Table, Topic, View
from isophone.report.study import Study
from isophone.warehouse.tables import Row, rows_from

GROUPS = """
    select language_group, c.n_languages, c.n_pairs,
        emb_geo, geo.r_low as geo_low, geo.r_high as geo_high, geo.mantel_p as geo_p,
        emb_lex, lex.r_low as lex_low, lex.r_high as lex_high, lex.mantel_p as lex_p,
        emb_geo_lex, geo_lex
    from distance_correlations as c
    left join (from mantel_tests where comparison = 'emb_geo') as geo
        using (encoder, language_group)
    left join (from mantel_tests where comparison = 'emb_lex') as lex
        using (encoder, language_group)
    where encoder = $encoder
    order by language_group = 'Overall', language_group like 'Overall-%', language_group
"""
MANTEL = """
    select comparison, mantel_p, r, r_low, r_high, n_languages, n_pairs, n_permutations,
        case comparison
            when 'emb_geo' then 'Speech and geography'
            when 'emb_lex' then 'Speech and lexicon'
            when 'geo_lex' then 'Geography and lexicon'
            when 'emb_geo_given_lex' then 'Speech and geography, given lexicon'
            when 'emb_lex_given_geo' then 'Speech and lexicon, given geography'
        end as description
    from mantel_tests
    where encoder = $encoder and language_group = 'Overall'
    order by comparison like '%given%', comparison
"""
RESIDUALS = OfPairs("""
    select language_a, language_b, lda_cosine, predicted_lda_cosine, residual,
        geographic_km, lexical_ldnd
    from regression_residuals
    where encoder = $encoder
    order by rank
""")
TERMS = """
    select term, permutation_p, coefficient, standard_error, t_value,
        model_permutation_p, adjusted_r_squared, n_pairs
    from regression_terms
    where encoder = $encoder
    order by list_position(['intercept', 'geography', 'lexicon', 'interaction'], term)
"""
DIMENSIONS = """
    select measure, n_dimensions, emb_geo, emb_lex, emb_geo_lex
    from dimension_correlations
    where encoder = $encoder and coalesce(emb_geo, emb_lex) is not null
    order by measure, n_dimensions
"""
KM_TICKS = (0, 100, 500, 1000, 2000, 4000, 7000, 10000, 15000)
OUTLIERS = 7  # labelled on each side
MOST_POINTS = 15_000
LEXICAL_COLOURS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#e5d832")  # from viridis
CURVES = {
    "emb_geo_lex": ("Geography and lexicon", INK, [1, 0]),
    "emb_geo": ("Geography", BLUE, [4, 2]),
    "emb_lex": ("Lexicon", RED, [5, 1.5, 1, 1.5]),
}


def by_group(study: Study) -> View:
    topic = Topic(
        "correlations-table",
        "Correlations by group of languages",
        "Pearson's r between speech, geographic and lexical distance, as in Table 1 of Törö et "
        "al., with 90% intervals. "
        "p is from a Mantel test, which shuffles languages. “Both” is the square root of "
        "adjusted R² for geography, lexicon and their interaction. The rows of related and "
        "unrelated pairs have neither, since a shuffle would mix them.",
    )
    columns = {
        "Group": "{language_group}",
        "Languages": "{n_languages:,}",
        "Pairs": "{n_pairs:,}",
        "Geography r": "{emb_geo:.2f}[ ({geo_low:.2f} to {geo_high:.2f})]",
        "Geo. p": "{geo_p:p}",
        "Lexicon r": "{emb_lex:.2f}[ ({lex_low:.2f} to {lex_high:.2f})]",
        "Lex. p": "{lex_p:p}",
        "Both": "{emb_geo_lex:.2f}",
        "Geo.–lex. r": "{geo_lex:.2f}",
    }
    view = study.table(topic, columns, GROUPS)
    if study.shown or (table := view.table) is None:
        return view
    return replace(view, drawing=Drawing(lambda sheet: _draw_table(sheet, table), study.stamp))


def mantel(study: Study) -> View:
    topic = Topic(
        "mantel-tests",
        "Mantel tests",
        "Pairs that share a language are not independent, so p comes from shuffling the "
        "languages. It cannot fall below one over the number of permutations plus one.",
    )
    columns = {
        "Distances": "{description}",
        "r": "{r:.2f}",
        "90% interval": "{r_low:.2f} to {r_high:.2f}",
        "p": "{mantel_p:p}",
        "Languages": "{n_languages:,}",
        "Permutations": "{n_permutations:,}",
    }
    return study.table(topic, columns, MANTEL)


def regression(study: Study) -> View:
    topic = Topic(
        "regression",
        "Regression and its outliers",
        "Each point is a pair of languages. Lines are the model exp(speech) ~ √km × exp(LDND) at "
        "three lexical distances. The numbered pairs are those it fits worst: ▼ sounds more alike "
        "than predicted, and ▲ less.",
    )
    return study.figure(topic, _draw_regression, RESIDUALS, TERMS)


def terms(study: Study) -> View:
    topic = Topic(
        "regression-terms",
        "Terms of the regression",
        "p comes from shuffling the languages. The standard errors and t values treat pairs as "
        "independent, which they are not; they are here for comparison with Törö et al.",
    )
    columns = {
        "Term": "{term}",
        "p": "{permutation_p:p}",
        "Coefficient": "{coefficient:.4f}",
        "Standard error": "{standard_error:.4f}",
        "t": "{t_value:.2f}",
    }
    return study.table(topic, columns, TERMS)


def by_dimensions(study: Study) -> View:
    topic = Topic(
        "correlation-by-dimensions",
        "Correlation by number of dimensions",
        "How well geography and lexicon account for speech distance when it is measured on the "
        "first few axes of the space only. Every other result uses them all.",
    )
    return study.figure(topic, _draw_dimensions, DIMENSIONS)


def _draw_table(sheet: Sheet, table: Table) -> Spec:
    rows = [table.headers, *table.rows]
    rights = np.cumsum([room_for(column) - 5 for column in zip(*rows, strict=True)])
    cells = [
        {"x": right * is_numeric, "y": y, "text": cell, "align": "right" if is_numeric else "left"}
        for y, row in enumerate(rows)
        for cell, right, is_numeric in zip(row, rights, table.is_numeric, strict=True)
    ]
    rules = [{"y": y - 0.5} for y in (0, 1, len(rows))]
    layers = [sheet.marks("text", cells), sheet.marks("rule", rules)]
    return panel(layers, rights[-1], 13 * len(rows), axis((0, rights[-1])), rows_axis(len(rows)))


def _draw_regression(sheet: Sheet, pairs: pa.Table, terms: list[Row]) -> Spec:
    km, speech, lexical = (
        pairs[measure].to_numpy() for measure in ("geographic_km", "lda_cosine", "lexical_ldnd")
    )
    step, domain = 1 + len(pairs) // MOST_POINTS, padded(lexical, 0)
    if step > 1:
        sheet.notes.append(f"One pair in {step} is drawn.")
    sheet.colour_bar(LEXICAL_COLOURS, domain, "Lexical distance (LDND)")

    def points(places: np.ndarray) -> list[Row]:
        sides = {side: pairs[side].take(places).to_numpy() for side in ("language_a", "language_b")}
        fills = np.array(shades(lexical[places], LEXICAL_COLOURS, domain))
        return rows_from(x=km[places].round(2), y=speech[places].round(3), fill=fills, **sides)

    cloud = points(np.argsort(-lexical, kind="stable")[::step])  # the few related pairs go on top
    count = min(OUTLIERS, max(len(pairs) // 5, 1))
    outliers = [
        row | {"text": str(n), "shape": "triangle-down" if n <= count else "triangle-up"}
        for n, row in enumerate(points(np.r_[:count, -1 : -count - 1 : -1] % len(pairs)), 1)
    ]
    # They crowd together, so their names go into a key.
    names = ("–".join(sheet.roster[row[f"language_{s}"]].label for s in "ab") for row in outliers)
    sheet.legend(
        {f"{r['text']} {n}": {"shape": r["shape"]} for r, n in zip(outliers, names, strict=True)}
    )
    fits = _fits(sheet, km, lexical, terms) if terms else []
    is_chosen = "indexof(chosen, datum.language_a) >= 0 && indexof(chosen, datum.language_b) >= 0"
    layers = [
        sheet.marks("point", cloud, size=np.clip(12000 / len(cloud), 3, 24), stroke=None),
        sheet.marks("line", fits, stroke="black", strokeWidth=2.8, clip=True),
        sheet.marks("line", fits, strokeWidth=1.6, clip=True),
        sheet.marks("point", outliers, size=40, fill=None, strokeWidth=0.7),
        sheet.marks("point", cloud, is_chosen, size=60, stroke=CHOSEN, strokeWidth=1.4),
        sheet.callouts(outliers, fill=INK),
    ]
    ticks = [tick for tick in KM_TICKS if tick < km.max()]
    title = "Geographic distance (km, square-root scale)"
    marked = {"values": ticks} if len(ticks) > 3 else {}
    x = axis((0, km.max() * 1.08), title, "sqrt", **marked)
    y = axis(padded(speech, 0.08), SPEECH_DISTANCE)
    return panel(layers, sheet.width - 50, sheet.width * 0.4 + 120, x, y)


def _fits(sheet: Sheet, km: Floats, lexical: Floats, terms: list[Row]) -> list[Row]:
    """Each line spans only the distances at which pairs of about its LDND occur."""
    b = {term["term"]: term["coefficient"] for term in terms}
    levels = np.unique(np.interp([0.2, 0.55, 0.9], [0, 1], padded(lexical, 0)).round(2))
    points, entries = [], {}
    for level, stroke in zip(
        levels, shades(levels, LEXICAL_COLOURS, padded(lexical, 0)), strict=True
    ):
        gaps = np.abs(lexical - level)
        seen = km[gaps <= max(np.ptp(lexical) / 5, gaps.min())]
        root, words = np.linspace(seen.min() ** 0.5, seen.max() ** 0.5, 40), np.exp(level)
        fitted = b["intercept"] + b["lexicon"] * words
        fitted = fitted + (b["geography"] + b["interaction"] * words) * root
        line = rows_from(x=root**2, y=np.log(np.where(fitted > 0, fitted, np.nan)))
        points += [row | {"path": level, "stroke": stroke} for row in line]
        entries[f"LDND {level:.2f}"] = {"shape": "stroke", "stroke": stroke}
    sheet.legend(entries, "Fitted at")
    if (p := terms[0]["model_permutation_p"]) is not None:
        fit = filled("adjusted R² = {adjusted_r_squared:.2f}, {n_pairs:,} pairs.", terms[0])
        sheet.notes.append(f"Permutation {p_is(p)}, {fit}")
    return points


def _draw_dimensions(sheet: Sheet, rows: list[Row]) -> Spec:
    curves = [row for row in rows if row["measure"] == "lda_cosine"]
    counts, points, entries = padded([row["n_dimensions"] for row in curves or rows], 0.02), [], {}
    for path, (column, (label, stroke, dashes)) in enumerate(CURVES.items()):
        look = {"stroke": stroke, "strokeDash": dashes}
        for row in (row for row in curves if row[column] is not None):
            points.append({"x": row["n_dimensions"], "y": row[column], "path": path, **look})
            entries[label] = {"shape": "stroke", **look}
    look = {"stroke": GREY, "strokeDash": [1, 2]}
    for row in (r for r in rows if r["measure"] == "raw_cosine" and r["emb_geo_lex"] is not None):
        points += [{"x": x, "y": row["emb_geo_lex"], "path": -1, **look} for x in counts]
        entries["Both, without LDA"] = {"shape": "stroke", **look}
    sheet.legend(entries)
    dots = [one for one in points if one["path"] >= 0 and len(curves) < 12]
    layers = [sheet.marks("line", points), sheet.marks("point", dots, size=6, strokeWidth=1.5)]
    y = axis(padded([0, *(one["y"] for one in points)]), "Correlation with speech (r)", grid=True)
    x = axis(counts, "Number of axes", tickMinStep=1)
    return panel(layers, sheet.width - 50, sheet.width * 0.3 + 60, x, y)
