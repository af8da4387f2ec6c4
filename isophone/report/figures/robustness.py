"""How far the results can be trusted: sample size, doubtful samples, and other encoders."""

from isophone.report.drawing.sheet import (
    CHOSEN,
    GREY,
    INK,
    IS_CHOSEN,
    MOST_LABELS,
    PALE,
    WASH,
    Sheet,
    Spec,
    axis,
    padded,
    panel,
)
from isophone.report.source import Topic, View
from isophone.report.study import LANGUAGES, Study
from isophone.warehouse.tables import Row

STABILITY = """
    select language, sample_size, correlation,
        avg(correlation) over (partition by sample_size) as mean,
        stddev_samp(correlation) over (partition by sample_size) as deviation
    from sample_size_stability
    where encoder = $encoder and correlation is not null
    order by avg(correlation) over (partition by language), language, sample_size
"""
QUALITY = """
    select language, name, finding, detail
    from quality_findings
    inner join languages using (language)
    where encoder = $encoder
    order by finding, name
"""
RECORDINGS = """
    select language, name, s.n_clips, n_strays, strays_like, snr_db, bandwidth_hz, clipped_percent
    from language_samples as s
    inner join languages using (language)
    inner join (
        select encoder, language, count(*) filter (is_stray) as n_strays,
            mode(neighbor_name order by distance) filter (is_stray) as strays_like
        from clip_neighbors where role = 'reference' group by all
    ) as strays using (encoder, language)
    left join language_acoustics using (encoder, language)
    where encoder = $encoder and s.is_analysed
    order by n_strays / s.n_clips desc, name
"""
ENCODERS = """
    select encoder_a, encoder_b, mantel_p, pearson_r, spearman_r, same_nearest_share, n_languages
    from encoder_agreement
    where $encoder in (encoder_a, encoder_b)
    order by all
"""
# A line style for each of the least stable languages, which may all have one family's colour.
DASHES = ([1, 0], [4, 2], [1, 1.5], [5, 1.5, 1, 1.5], [9, 2], [4, 1, 1, 1, 1, 1])


def stability(study: Study) -> View:
    topic = Topic(
        "stability",
        "Stability by sample size",
        "Each language's distances to the others, correlated between disjoint samples of clips. "
        "Near 1, other clips would give the same picture. The least stable languages are named.",
    )
    return study.figure(topic, _draw_stability, STABILITY)


def quality(study: Study) -> View:
    topic = Topic(
        "quality",
        "Samples to treat with care",
        "Languages whose results may say more about their speakers or corpus than about them.",
    )
    columns = {"Language": "{name}", "Finding": "{finding}", "Detail": "{detail}"}
    return study.table(topic, columns, QUALITY, absence="No language was flagged.")


def recordings(study: Study) -> View:
    topic = Topic(
        "strays-and-recording",
        "Stray clips and recording quality",
        "A stray does not belong with the other clips of its language. `isophone export tiers` "
        "marks each in its recording. The other columns are medians: how far the speech lies above "
        "the noise, the highest frequency that it reaches, and the share of it that is clipped.",
    )
    columns = {
        "Language": "{name}",
        "Strays": "{n_strays:,} of {n_clips:,}",
        "Most often like": "{strays_like}",
        "Above noise (dB)": "{snr_db:.0f}",
        "Bandwidth (Hz)": "{bandwidth_hz:,.0f}",
        "Clipped": "{clipped_percent:.1f}%",
    }
    return study.table(topic, columns, RECORDINGS)


def encoders(study: Study) -> list[View]:
    topic = Topic(
        "encoder-agreement",
        "Agreement with other encoders",
        "Speech distances of the same languages under two encoders, each in its own space.",
    )
    columns = {
        "Encoders": "{encoder_a} and {encoder_b}",
        "Mantel p": "{mantel_p:p}",
        "Pearson r": "{pearson_r:.2f}",
        "Spearman r": "{spearman_r:.2f}",
        "Same nearest neighbour": "{same_nearest_share:.0%}",
        "Languages": "{n_languages:,}",
    }
    return [study.table(topic, columns, ENCODERS)] if study.rows(ENCODERS) else []


def samples(study: Study) -> View:
    topic = Topic(
        "languages",
        "The languages and their samples",
        "“Trained” says whether the encoder has a label for the language, and “Recognised” how "
        "many of its clips get that label. A language with no clips used has no distances.",
    )
    columns = {
        "Language": "{name}",
        "Code": "{language}",
        "Family or branch": "{subfamily}",
        "Clips": "{n_clips:,}",
        "Used": "{n_used_clips:,}",
        "Speakers": "{n_speakers:,}",
        "Seconds": "{duration_s:,.0f}",
        "Trained": "{is_trained}",
        "Recognised": "{accuracy_before_filter:.0%}",
    }
    return study.table(topic, columns, LANGUAGES)


def _draw_stability(sheet: Sheet, rows: list[Row]) -> Spec:
    keys = list(dict.fromkeys(row["language"] for row in rows))
    paths = {key: n for n, key in enumerate(keys)}
    named = {
        key: {
            "stroke": sheet.roster.symbol(key)["fill"].replace("#ffffff", GREY),
            "strokeDash": one,
        }
        for key, one in zip(keys, DASHES, strict=False)
    }
    points = [
        {"language": key, "path": paths[key], "x": row["sample_size"], "y": row["correlation"]}
        for row in rows
        for key in [row["language"]]
        if key in named or paths[key] % (1 + len(keys) // MOST_LABELS) == 0
    ]
    means = [
        {"x": size, "y": row["mean"], "deviation": row["deviation"] or 0}
        for size, row in sorted({row["sample_size"]: row for row in rows}.items())
    ]
    band = [
        m | {"y": m["y"] - m["deviation"], "y2": min(m["y"] + m["deviation"], 1)} for m in means
    ]
    least_stable = [one | named[one["language"]] for one in points if one["language"] in named]
    layers = [
        sheet.marks("area", band, fill=WASH),
        sheet.marks("line", points, stroke=PALE, strokeWidth=0.3),
        sheet.marks("point", points, size=4, fill=PALE, stroke=None),
        sheet.marks("line", least_stable),
        sheet.marks("point", [one | {"fill": one["stroke"]} for one in least_stable], size=9),
        sheet.marks("line", points, IS_CHOSEN, stroke=CHOSEN),
        sheet.marks("line", means, stroke=INK, strokeWidth=2),
        sheet.marks("point", means, fill=INK),
    ]
    line = {"shape": "stroke"}
    sheet.legend({sheet.roster[key].label: line | named[key] for key in named}, "The least stable")
    sheet.notes.append("The thick line is the mean, and the band is a standard deviation each way.")
    x = axis(
        padded([one["x"] for one in means], 0.02),
        "Clips of each in a sample",
        values=[one["x"] for one in means],
        format="d",
    )
    y = axis((padded([one["y"] for one in points + band])[0], 1), "Correlation between samples (r)")
    return panel(layers, sheet.width - 50, sheet.width * 0.3 + 90, x, y)
