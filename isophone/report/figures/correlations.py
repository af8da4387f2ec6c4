"""Speech distance against geography and vocabulary."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from isophone.analytics.arrays import Floats
from isophone.report.drawing.chart import BLUE, GREY, INK, RED, SPEECH_DISTANCE, WIDTH, Chart
from isophone.report.drawing.rendering import Drawing
from isophone.report.study import Study, Table, Topic, View
from isophone.report.wording import filled, lines_of, p_is
from isophone.warehouse.tables import Row

GROUPS = """
    select language_group, c.n_languages, c.n_pairs,
        geo.mantel_p as geo_p, emb_geo, lex.mantel_p as lex_p, emb_lex, emb_geo_lex, geo_lex
    from distance_correlations as c
    left join (from mantel_tests where comparison = 'emb_geo') as geo
        using (encoder, language_group)
    left join (from mantel_tests where comparison = 'emb_lex') as lex
        using (encoder, language_group)
    where encoder = $encoder
    order by language_group = 'Overall', language_group like 'Overall-%', language_group
"""
MANTEL = """
    select comparison, mantel_p, r, n_languages, n_pairs, n_permutations,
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
RESIDUALS = """
    select language_a, language_b, lda_cosine, predicted_lda_cosine, residual,
        geographic_km, lexical_ldnd
    from regression_residuals
    where encoder = $encoder
    order by rank
"""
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
    where encoder = $encoder
    order by measure, n_dimensions
"""
OUTLIERS = 7  # labelled on each side
MOST_VECTOR_POINTS = 2000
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
        "al. p is from a Mantel test, which shuffles languages. “Both” is the square root of "
        "adjusted R² for geography, lexicon and their interaction. The rows of related and "
        "unrelated pairs have no p, since a shuffle would mix them.",
    )
    columns = {
        "Group": "{language_group}",
        "Languages": "{n_languages:,}",
        "Pairs": "{n_pairs:,}",
        "Geography p": "{geo_p:p}",
        "Geography r": "{emb_geo:.2f}",
        "Lexicon p": "{lex_p:p}",
        "Lexicon r": "{emb_lex:.2f}",
        "Both": "{emb_geo_lex:.2f}",
        "Geo.–lex. r": "{geo_lex:.2f}",
    }
    view = study.table(topic, columns, GROUPS)
    if (table := view.table) is None:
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
        "p": "{mantel_p:p}",
        "r": "{r:.2f}",
        "Languages": "{n_languages:,}",
        "Permutations": "{n_permutations:,}",
    }
    return study.table(topic, columns, MANTEL)


def regression(study: Study) -> View:
    topic = Topic(
        "regression",
        "Regression and its outliers",
        "Each point is a pair of languages. Lines are the model exp(speech) ~ √km × exp(LDND) at "
        "three lexical distances. The named pairs are those it fits worst: ▼ sounds more alike "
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


def _draw_regression(chart: Chart, pairs: list[Row], terms: list[Row]) -> None:
    km, speech, lexical = (
        np.array([pair[measure] for pair in pairs])
        for measure in ("geographic_km", "lda_cosine", "lexical_ldnd")
    )
    axes = chart.panel(WIDTH - 30, 350)
    axes.set_xscale("function", functions=(lambda x: np.sqrt(np.abs(x)) * np.sign(x), np.square))
    ticks = [
        tick for tick in (0, 100, 500, 1000, 2000, 4000, 7000, 10000, 15000) if tick < km.max()
    ]
    if len(ticks) > 3:
        axes.set_xticks(ticks)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="Geographic distance (km, square-root scale)", ylabel=SPEECH_DISTANCE)
    order = np.argsort(-lexical)  # the few related pairs go on top
    cloud = axes.scatter(
        km[order],
        speech[order],
        c=lexical[order],
        s=np.clip(12000 / len(pairs), 4, 24),
        linewidths=0,
        rasterized=len(pairs) > MOST_VECTOR_POINTS,
    )
    room = 0.12 * np.ptp(speech) or 0.1
    axes.set(xlim=(0, km.max() * 1.08), ylim=(speech.min() - room, speech.max() + 1.6 * room))
    chart.colour_bar(cloud, axes, "Lexical distance (LDND)")
    points = chart.locate(axes, np.column_stack([km, speech]))
    for pair, point in zip(pairs, points, strict=True):
        predicted = filled("predicted {predicted_lda_cosine:.2f}", pair)
        chart.mark("dot", [pair["language_a"], pair["language_b"]], point, predicted)
    _name_outliers(chart, axes, pairs, points)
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
            path_effects=[withStroke(linewidth=2.8, foreground=INK)],
        )
    return lines


def _name_outliers(chart: Chart, axes: Axes, pairs: list[Row], points: Floats) -> None:
    count = min(OUTLIERS, max(len(pairs) // 5, 1))
    nearer, farther = list(range(count)), list(range(len(pairs) - count, len(pairs)))
    for chosen, shape in ((nearer, "v"), (farther, "^")):
        values = [(pairs[i]["geographic_km"], pairs[i]["lda_cosine"]) for i in chosen]
        axes.plot(*np.transpose(values), shape, markersize=7, color=INK, mfc="none", mew=0.7)
    owners = [[pairs[i]["language_a"], pairs[i]["language_b"]] for i in nearer + farther]
    labels = ["–".join(chart.roster[key].label for key in pair) for pair in owners]
    chart.callouts(axes, labels, owners, points[nearer + farther], points)


def _draw_dimensions(chart: Chart, rows: list[Row]) -> None:
    curves = [row for row in rows if row["measure"] == "lda_cosine"]
    counts = [row["n_dimensions"] for row in curves]
    axes = chart.panel(WIDTH - 30, 210)
    for column, (label, colour, dashes) in CURVES.items():
        values = np.array([row[column] for row in curves], float)
        marker = "o" if len(curves) < 12 else ""
        axes.plot(counts, values, ls=dashes, color=colour, marker=marker, ms=3, label=label)
    for row in rows:
        if row["measure"] == "raw_cosine" and row["emb_geo_lex"] is not None:
            axes.axhline(row["emb_geo_lex"], color=GREY, ls=":", label="Both, without LDA")
    axes.set(xlabel="Number of axes", ylabel="Correlation with speech distance (r)")
    axes.set_ylim(bottom=min(axes.get_ylim()[0], 0))
    axes.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.grid(axis="y")
    for row in curves:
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
