"""A placement in plain words. Sounding alike is all that it claims."""

from collections import Counter
from collections.abc import Sequence

from isophone.analytics.distances.frechet import FEWEST_CLIPS
from isophone.base.progress import counted
from isophone.warehouse.tables import Row

FEWEST_SECONDS = 20
FEWEST_TO_CALIBRATE = 10
# Shares of left-out references that come nearer to their own nearest neighbour.
CLOSE_BELOW, LOOSE_BELOW = 0.5, 0.8
NO_DIFFERENCES = "references do not differ"
CONFIDENT = 0.8
REGIONS = {
    "Australia": "Australia",
    "North America": "the Americas",
    "South America": "the Americas",
    "Papunesia": "the Pacific islands",
    "Africa": "Africa",
    "Eurasia": "Eurasia",
}


def verdict_of(duration_s: float, percentile: float | None) -> str:
    if duration_s < FEWEST_SECONDS:
        return "too little audio"
    if percentile is None:
        return "uncalibrated"
    if percentile < CLOSE_BELOW:
        return "close match"
    return "loose match" if percentile < LOOSE_BELOW else "nothing close"


def summary_of(
    verdict: str, ranking: Sequence[Row], duration_s: float, percentile: float | None
) -> str:
    if verdict == "too little audio":
        more = int(FEWEST_SECONDS - duration_s) + 1
        return (
            f"Too little audio for a verdict: {duration_s:.0f} s of speech. Record at least "
            f"{more} s more, and two minutes in all if you can. Do not rely on this ranking."
        )
    if verdict == NO_DIFFERENCES:
        return (
            "The references do not differ from each other any more than samples of one language "
            "would, so this ranking means nothing. Check their labels, or add more speakers."
        )
    if not ranking:
        return (
            "This encoder has too few reference languages to rank, so there are only confusion "
            "rates. Add three or more with `isophone ingest audio CORPUS` and the same --encoder."
        )
    first = ranking[0]["neighbor_name"]
    opening = {
        "close match": f"A close match: it sounds like {first}.",
        "loose match": f"A loose match: it sounds somewhat like {first}.",
        "nothing close": f"Nothing in the references is close. The least distant is {first}.",
    }.get(verdict, f"Of these languages it sounds most like {first}.")
    if percentile is None:
        closeness = f"Judging how close that is takes {FEWEST_TO_CALIBRATE} reference languages."
    else:
        closeness = (
            f"With this much audio, {percentile:.0%} of the reference languages come nearer "
            "to a neighbour of theirs."
        )
    return " ".join(filter(None, [opening, _certainty(ranking), closeness]))


def _certainty(ranking: Sequence[Row]) -> str | None:
    first = ranking[0]
    if first.get("p_nearest") is None:
        return None
    chance = f"The chance that {first['neighbor_name']} is the nearest is {_percent(first)}"
    if first["p_nearest"] >= CONFIDENT:
        return f"{chance}."
    rival = max(ranking[1:], key=lambda row: row["p_nearest"])
    return f"{chance}, against {_percent(rival)} for {rival['neighbor_name']}."


def _percent(row: Row) -> str:
    return "over 99%" if row["p_nearest"] > 0.99 else f"{row['p_nearest']:.0%}"


def coverage_caveat(macroareas: Sequence[str | None]) -> str | None:
    """What the references lack, since nothing can be found near a language that is not there."""
    counts = Counter(REGIONS.get(area or "") for area in macroareas)
    regions = list(dict.fromkeys(REGIONS.values()))
    absent = [region for region in regions if not counts[region]]
    few = [f"{counts[region]} from {region}" for region in regions if 0 < counts[region] < 5]
    parts = [f"none from {' or '.join(absent)}"] if absent else []
    parts += [f"only {' and '.join(few)}"] if few else []
    if not parts:
        return None
    return f"Of the {len(macroareas)} reference languages there are {', and '.join(parts)}."


def sample_caveats(n_clips: int, n_speakers: int, n_shared: int) -> list[str]:
    caveats = {
        "With fewer than three known speakers, the intervals rest mostly on how much other "
        "speakers may differ, which the set itself cannot show.": n_speakers < 3,
        f"No FID: it takes {FEWEST_CLIPS} clips, and there are {n_clips}. "
        f"About {(FEWEST_CLIPS - n_clips) * 13} s more of speech would do.": n_clips < FEWEST_CLIPS,
        f"The references hold this same audio in {counted(n_shared, 'clip')}, "
        "left out for this placement.": n_shared > 0,
    }
    return [caveat for caveat, applies in caveats.items() if applies]
