"""How far the results can be trusted: sample size, doubtful samples, and other encoders."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch
from more_itertools import map_reduce

from isophone.report.drawing.chart import INK, MOST_LABELS, PALE, Chart, key_line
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
DASHES = ("-", "--", ":", "-.", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1)))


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


def _draw_stability(chart: Chart, rows: list[Row]) -> None:
    curves = map_reduce(
        rows,
        lambda row: row["language"],
        lambda row: (row["sample_size"], row["correlation"]),
        np.array,
    )
    overall = {row["sample_size"]: (row["mean"], row["deviation"] or 0) for row in rows}
    sizes = sorted(overall)
    mean, deviation = np.transpose([overall[size] for size in sizes])
    named = list(curves)[: len(DASHES)]

    axes = chart.panel(
        chart.width - 45 - chart.room_for(chart.roster[key].label for key in named),
        chart.width * 0.3 + 90,
    )
    axes.fill_between(sizes, mean - deviation, np.minimum(mean + deviation, 1), fc="#e6e9ed")
    axes.add_collection(
        LineCollection(
            list(curves.values())[:: 1 + len(curves) // MOST_LABELS], color=PALE, linewidth=0.3
        )
    )
    colours = [chart.roster.symbol(key).colour for key in named]
    for turn, key in enumerate(named):
        dashes = DASHES[colours[:turn].count(colours[turn])]
        axes.plot(*curves[key].T, color=colours[turn], linestyle=dashes, marker=".", ms=4)
    axes.plot(sizes, mean, color=INK, linewidth=2, marker="o", markersize=4)
    axes.set(xlabel="Clips of each in a sample", ylabel="Correlation between samples (r)")
    axes.set(xticks=sizes[:: 1 + len(sizes) * chart.is_narrow // 5], ylim=(None, 1))
    for key, curve in list(curves.items())[:MOST_LABELS]:
        tip = "".join(f"\n{size:.0f} clips: {value:.2f}" for size, value in curve)
        chart.mark("line", [key], chart.locate(axes, curve), chart.roster[key].name + tip)

    ends = chart.locate(axes, [curves[key][-1] for key in named])
    order = np.argsort(-ends[:, 1])
    steps = 9.5 * np.arange(len(named))
    heights = np.minimum.accumulate(ends[order, 1] + steps) - steps
    tags = np.column_stack([np.full(len(named), axes.bbox.x1 + 8), heights])
    chart.lines(list(np.stack([ends[order], tags], axis=1)), color=INK, linewidth=0.4)
    chart.tags([named[index] for index in order], tags, 0)
    chart.legend(
        [
            (key_line(color=INK, linewidth=2), "Mean"),
            (Patch(facecolor="#e6e9ed"), "± 1 standard deviation"),
            (key_line(color=PALE, linewidth=0.5), "Each of them"),
        ]
    )
