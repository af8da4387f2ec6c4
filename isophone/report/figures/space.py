"""The discriminant space: where the languages lie in it, and how much gender is left in it."""

from more_itertools import map_reduce

from isophone.base.templates import filled, p_is
from isophone.report.drawing.sheet import (
    BLUE,
    MOST_LABELS,
    Sheet,
    Spec,
    axis,
    padded,
    panel,
    stacked,
)
from isophone.report.source import Topic, View
from isophone.report.study import Study
from isophone.warehouse.tables import Row

COORDINATES = """
    select language, ld1, ld2
    from language_coordinates
    where encoder = $encoder and ld2 is not null
    order by language
"""
COMPONENTS = """
    select method, component, variance_share, speaker_p, speaker_ks, ks_statistic
    from components
    where encoder = $encoder
    order by method desc, component
"""
HISTOGRAMS = """
    with scores as (
        unpivot (from clip_coordinates where encoder = $encoder)
        on pc1, pc2, pc3, pc4, pc5, ld1, ld2, ld3, ld4, ld5 into name axis value score
    ),
    bins as (
        select axis, (max(score) - min(score)) / 24 as width
        from scores group by axis having width > 0
    )
    select axis, gender, width,
        floor(score / width)::integer as bin, count(*) as n_clips
    from scores
    inner join bins using (axis)
    where gender is not null
    group by all
    order by all
"""
# One is filled and the other outlined, so that they differ without colour too.
GENDERS = {
    "female": {"fill": "#f1c999", "stroke": "#dd7700"},
    "male": {"fill": "transparent", "stroke": BLUE},
}
PREFIXES = {"pca": "pc", "lda": "ld"}


def scatter(study: Study) -> View:
    topic = Topic(
        "lda-scatter",
        "The first two discriminants",
        "Each language's centroid on the two axes that separate the languages best. Speech "
        "distance uses every axis, so two languages that are close here may still be far apart.",
    )
    absence = "It takes a space with two axes, and so three languages."
    return study.figure(
        topic, _draw_scatter, COORDINATES, COMPONENTS, absence=absence, takes_subset=True
    )


def histograms(study: Study) -> View:
    topic = Topic(
        "components-by-gender",
        "Components by gender",
        "Clips on the first principal components of their vectors (PC), with their shares of all "
        "variance, and on the first discriminants (LD), with their shares of the variance between "
        "languages. p is from a Kolmogorov–Smirnov test between female and male speakers, and D is "
        "that test's distance between their clips: the smaller, the less gender affects the axis.",
    )
    if all(row["ks_statistic"] is None for row in study.rows(COMPONENTS)):
        return View(topic, absence="It takes clips that are marked female and male.")
    return study.figure(topic, _draw_histograms, HISTOGRAMS, COMPONENTS)


def _draw_scatter(sheet: Sheet, rows: list[Row], components: list[Row]) -> Spec:
    if len(rows) <= MOST_LABELS:
        sheet.grow(sheet.width * (len(rows) / 54) ** 0.5)
    points = [{"language": row["language"], "x": row["ld1"], "y": row["ld2"]} for row in rows]
    titles = {1: "Discriminant 1", 2: "Discriminant 2"}
    for row in components:
        if row["method"] == "lda" and row["component"] in titles:
            titles[row["component"]] += f" ({row['variance_share']:.0%} of the centroids' variance)"
    x, y = (axis(padded([row[f"ld{n}"] for row in rows], 0.1), titles[n]) for n in titles)
    layers = [*sheet.symbols(points, 9 if len(rows) > MOST_LABELS else 24), sheet.named(points)]
    width = min(sheet.width - 45, 250 + 10 * len(rows))
    return panel(layers, width, width * (1.3 if width < 330 else 0.83), x, y)


def _draw_histograms(sheet: Sheet, bins: list[Row], components: list[Row]) -> Spec:
    by_axis = map_reduce(bins, lambda row: row["axis"])
    columns = 2 if sheet.width < 490 else 5
    if columns == 2:
        components = sorted(components, key=lambda row: row["component"])
    panels = []
    for row in components:
        name = f"{PREFIXES[row['method']]}{row['component']}"
        own = by_axis.get(name, [])
        if not (steps := [step for gender in GENDERS for step in _histogram(own, gender)]):
            continue
        test = filled("D = {ks_statistic:.2f}", row)
        if row["speaker_p"] is not None:
            test = f"{p_is(row['speaker_p'])}, {test}"
        x = axis(padded([s["x"] for s in steps]), f"{name.upper()} ({row['variance_share']:.0%})")
        y = axis((0, max(step["y"] for step in steps)))
        layer = sheet.marks("line", steps, interpolate="step-after", strokeWidth=0.8)
        title = {"text": test, "fontWeight": "normal", "fontSize": 7}
        panels.append(panel([layer], sheet.width / columns - 16, 60, x, y) | {"title": title})
    counts = map_reduce(by_axis.get("pc1", []), lambda r: r["gender"], lambda r: r["n_clips"], sum)
    entries = {f"{one} ({counts.get(one, 0):,} clips)": GENDERS[one] for one in GENDERS}
    sheet.legend(entries, "Density by gender")
    return stacked(panels, columns, 10)


def _histogram(bins: list[Row], gender: str) -> list[Row]:
    """The density from each edge on, with an empty bin at either end."""
    if not (counts := {row["bin"]: row["n_clips"] for row in bins if row["gender"] == gender}):
        return []
    width, total = bins[0]["width"], sum(counts.values())
    return [
        {"x": edge * width, "y": counts.get(edge, 0) / total / width, "path": gender == "male"}
        | GENDERS[gender]
        for edge in range(min(counts) - 1, max(counts) + 2)
    ]
