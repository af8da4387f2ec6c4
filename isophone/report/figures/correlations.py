"""Speech distance against geography and vocabulary."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from isophone.analytics.arrays import Floats
from isophone.report.drawing.chart import (
    BLUE,
    GREY,
    INK,
    MOST_LABELS,
    RED,
    SPEECH_DISTANCE,
    Chart,
    key_line,
    plate,
)
from isophone.report.drawing.rendering import Drawing
from isophone.report.source import OfPairs, Table, Topic, View
from isophone.report.study import Study
from isophone.report.wording import filled, lines_of, p_is
from isophone.warehouse.tables import Row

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
MOST_VECTOR_POINTS, MOST_MARKED_POINTS, MOST_POINTS = 2000, 15_000, 50_000
CURVES = {
    "emb_geo_lex": ("Geography and lexicon", INK, "-"),
    "emb_geo": ("Geography", BLUE, "--"),
    "emb_lex": ("Lexicon", RED, "-."),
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
    return replace(view, drawing=Drawing(lambda chart: _draw_table(chart, table), study.stamp))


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


def _draw_table(chart: Chart, table: Table) -> None:
    rows = [table.headers, *table.rows]
    widths = [max(map(chart.text_width, column)) + 12 for column in zip(*rows, strict=True)]
    rights = np.cumsum(widths)
    for line, row in enumerate(rows):
        for cell, right, is_numeric in zip(row, rights, table.is_numeric, strict=True):
            x, side = (right, "right") if is_numeric else (0, "left")
            chart.text(x, -13 * line, cell, size=7, ha=side, va="center_baseline")
    rules = [[(0, y), (rights[-1], y)] for y in (7.5, -6.5, 5.5 - 13 * len(rows))]
    chart.lines(rules, color=INK, linewidths=[0.8, 0.4, 0.8])


def _draw_regression(chart: Chart, pairs: pa.Table, terms: list[Row]) -> None:
    km, speech, lexical = (
        pairs[measure].to_numpy() for measure in ("geographic_km", "lda_cosine", "lexical_ldnd")
    )
    axes = chart.panel(chart.width - 40 - chart.bar_room, chart.width * 0.4 + 120)
    axes.set_xscale("function", functions=(lambda x: np.sqrt(np.abs(x)) * np.sign(x), np.square))
    if len(ticks := [tick for tick in KM_TICKS if tick < km.max()]) > 3:
        axes.set_xticks(ticks[:: 1 + chart.is_narrow])
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="Geographic distance (km, square-root scale)", ylabel=SPEECH_DISTANCE)
    step = 1 + len(pairs) // MOST_POINTS
    order = np.argsort(-lexical)[::step]  # the few related pairs go on top
    cloud = axes.scatter(
        km[order],
        speech[order],
        c=lexical[order],
        s=np.clip(12000 / len(pairs), 3, 24) * chart.width / 520,
        linewidths=0,
        rasterized=len(pairs) > MOST_VECTOR_POINTS,
    )
    if step > 1:
        chart.footnote(f"One pair in {step} is drawn.")
    room = 0.08 * np.ptp(speech) or 0.1
    axes.set(xlim=(0, km.max() * 1.08), ylim=(speech.min() - room, speech.max() + room))
    chart.colour_bar(cloud, axes, "Lexical distance (LDND)")
    points = chart.locate(axes, np.column_stack([km, speech]))
    if len(pairs) <= MOST_MARKED_POINTS and not chart.is_narrow:
        sides = zip(pairs["language_a"].to_pylist(), pairs["language_b"].to_pylist(), strict=True)
        for pair, point in zip(sides, points, strict=True):
            chart.mark("dot", pair, point)
    _number_outliers(chart, axes, pairs, points)
    if terms:
        lines = _draw_fits(axes, cloud, km, lexical, terms)
        chart.legend([(line, str(line.get_label())) for line in lines], "Fitted at")
        fit = filled("adjusted R² = {adjusted_r_squared:.2f}, {n_pairs:,} pairs.", terms[0])
        if (p := terms[0]["model_permutation_p"]) is not None:
            chart.footnote(f"Permutation {p_is(p)}, {fit}")


def _draw_fits(
    axes: Axes, cloud: PathCollection, km: Floats, lexical: Floats, terms: list[Row]
) -> list[Line2D]:
    """Each line spans only the distances at which pairs of about its LDND occur."""
    b = {term["term"]: term["coefficient"] for term in terms}
    levels = np.interp([0.2, 0.55, 0.9], [0, 1], [lexical.min(), lexical.max()]).round(2)
    lines = []
    for level in np.unique(levels):
        gaps = np.abs(lexical - level)
        seen = km[gaps <= max(np.ptp(lexical) / 5, gaps.min())]
        root, words = np.linspace(seen.min() ** 0.5, seen.max() ** 0.5, 40), np.exp(level)
        fitted = b["intercept"] + b["lexicon"] * words
        fitted = fitted + (b["geography"] + b["interaction"] * words) * root
        lines += axes.plot(
            root**2,
            np.log(np.where(fitted > 0, fitted, np.nan)),
            color=cloud.to_rgba(level),
            linewidth=1.6,
            label=f"LDND {level:.2f}",
            path_effects=[withStroke(linewidth=2.8, foreground="black")],
        )
    return lines


def _number_outliers(chart: Chart, axes: Axes, pairs: pa.Table, points: Floats) -> None:
    """They crowd together, so their names go into a key."""
    count = min(OUTLIERS, max(len(pairs) // 5, 1))
    places = [*range(count), *range(len(pairs) - 1, len(pairs) - count - 1, -1)]
    entries, owners = [], []
    for number, row in enumerate(pairs.take(places).to_pylist(), 1):
        look: Row = {
            "marker": "v" if number <= count else "^",
            "color": INK,
            "mfc": "none",
            "mew": 0.7,
        }
        axes.plot(row["geographic_km"], row["lda_cosine"], markersize=6, **look)
        owners.append([row["language_a"], row["language_b"]])
        names = "–".join(chart.roster[key].label for key in owners[-1])
        entries.append((key_line(linestyle="none", markersize=5, **look), f"{number} {names}"))
    numbers = [str(number) for number in range(1, len(places) + 1)]
    chart.callouts(axes, numbers, owners, points[places], points[places], bbox=plate())
    chart.legend(entries)


def _draw_dimensions(chart: Chart, rows: list[Row]) -> None:
    curves = [row for row in rows if row["measure"] == "lda_cosine"]
    counts = [row["n_dimensions"] for row in curves]
    axes = chart.panel(chart.width - 40, chart.width * 0.3 + 60)
    for column, (label, colour, dashes) in CURVES.items():
        values = np.array([row[column] for row in curves], float)
        if np.isnan(values).all():  # as vocabulary is, for villages
            continue
        marker = "o" if len(curves) < 12 else ""
        axes.plot(counts, values, ls=dashes, color=colour, marker=marker, ms=3, label=label)
    for row in rows:
        if row["measure"] == "raw_cosine" and row["emb_geo_lex"] is not None:
            axes.axhline(row["emb_geo_lex"], color=GREY, ls=":", label="Both, without LDA")
    axes.set(xlabel="Number of axes", ylabel="Correlation with speech (r)")
    axes.set_ylim(bottom=min(axes.get_ylim()[0], 0))
    axes.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.grid(axis="y")
    for row in curves[:MOST_LABELS]:
        sides = chart.locate(axes, [(row["n_dimensions"] + side, 0) for side in (-0.5, 0.5)])[:, 0]
        tip = lines_of(
            row,
            "{n_dimensions} axes",
            "together {emb_geo_lex:.2f}",
            "geography {emb_geo:.2f}",
            "lexicon {emb_lex:.2f}",
        )
        chart.mark("area", [], np.column_stack([sides, axes.bbox.intervaly]), tip)
    chart.legend(list(zip(*axes.get_legend_handles_labels(), strict=True)))
