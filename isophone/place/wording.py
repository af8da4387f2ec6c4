"""A placement in plain sentences: its summary, and what limits it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from isophone.analytics.distances.frechet import FEWEST_CLIPS
from isophone.base.progress import counted
from isophone.ingest.measures.records import title_of
from isophone.place import verdict as verdicts
from isophone.warehouse.comparisons import ALIKE, UNLIKE
from isophone.warehouse.spaces import FEWEST_SECONDS
from isophone.warehouse.tables import Row

CONFIDENT = 0.8
NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five"}
FEWEST_IN_REGION = 5
FEW_CLIPS = 5
MOST_NAMED = 3
MIXTURE_SHARE = 0.15  # of the clips, which a set of one language seldom loses
REGIONS = {
    "Australia": "Australia",
    "North America": "the Americas",
    "South America": "the Americas",
    "Papunesia": "island Southeast Asia and the Pacific",
    "Africa": "Africa",
    "Eurasia": "Eurasia",
}
CONTACT_FAMILIES = ("Indo-European", "Pidgin", "Mixed Language")  # outside Eurasia
OPENINGS = {
    verdicts.CLOSE: "A close match: it sounds like {}.",
    verdicts.LOOSE: "A loose match: it sounds somewhat like {}.",
    verdicts.NOTHING_CLOSE: "Nothing in the references is close. It comes nearest to {}.",
    verdicts.UNCALIBRATED: "Of these languages it sounds most like {}.",
}
WORD_LIST = (
    "These are single words, which show far less of a language than connected speech does, so the "
    "ranking is less reliable."
)
POOR_RECORDING = "It is recorded unlike its references, which weakens every likeness."
NO_ATLAS = (
    "This encoder has no built-in atlas, so its distances do not allow for microphones, and nobody "
    "has measured how often its answers are right."
)
NO_DIRECTION = (
    "Nothing in the references is close: these recordings cannot be told from the average of all "
    "languages, so they have no distances. More speech, or a clearer recording, may give them some."
)
NO_CAUSE = "That goes with how they sound, and is not shown to be its cause."
CLASS_VECTORS = "Distances are 1 - cosine to the encoder's class vectors, not lda_cosine."


def summary_of(
    verdict: str, ranking: Sequence[Row], duration_s: float, chance: float | None = None
) -> str:
    if verdict == verdicts.TOO_LITTLE:
        more = int(FEWEST_SECONDS - duration_s) + 1
        return (
            f"Too little audio for a verdict: {duration_s:.0f} s of speech. Record at least "
            f"{more} s more, and two minutes in all if you can. Do not rely on this ranking."
        )
    if verdict == verdicts.NO_DIFFERENCES:
        return (
            "The references do not differ from each other any more than samples of one language "
            "would, so this ranking means nothing. Check their labels, or add more speakers."
        )
    if not ranking and verdict == verdicts.NOTHING_CLOSE:
        return NO_DIRECTION
    if not ranking:
        return (
            "This encoder has too few reference languages to rank, so there are only confusion "
            "rates. Add three or more with `isophone ingest audio CORPUS` and the same --encoder."
        )
    return " ".join(_answer(verdict, ranking, chance))


def _answer(verdict: str, ranking: Sequence[Row], chance: float | None) -> Iterator[str]:
    opening, first = OPENINGS[verdict], ranking[0]
    if first.get("p_nearest") is None or len(candidates := candidates_of(ranking)) == 1:
        yield opening.format(first["neighbor_name"])
    elif len(candidates) in NUMBERS:
        yield opening.format(f"one of these {NUMBERS[len(candidates)]}: {_either(candidates)}")
    else:
        yield opening.format(f"several languages, such as {_either(ranking[:3])}")
    if chance is not None:
        group = first["subfamily"] or f"related to {first['neighbor_name']}"
        percent = "over 99%" if chance > 0.99 else f"{chance:.0%}"
        yield f"The chance that it is {group} is {percent}."
    if verdict == verdicts.LOOSE and (rival := verdicts.rival_of(ranking)):
        yield f"The nearest of another group is {rival['neighbor_name']} ({rival['subfamily']})."


def mixture(strays: Counter[str], n_clips: int) -> Iterator[str]:
    """From the number of strays that are nearest to each language."""
    if not strays:
        return
    commonest = sorted(strays.items(), key=lambda item: (-item[1], item[0]))[:MOST_NAMED]
    likenesses = [f"{count} most like {name}" for name, count in commonest]
    if others := strays.total() - sum(count for _, count in commonest):
        likenesses.append(f"{others} like others")
    yield (
        f"That leaves out {strays.total()} of the {n_clips} clips, for not belonging with the "
        f"rest: {', '.join(likenesses)}."
    )
    if strays.total() >= MIXTURE_SHARE * n_clips:
        yield "These recordings may be a mixture of languages, so listen to those clips."


def candidates_of(ranking: Sequence[Row]) -> list[Row]:
    """The first language, and as few others as it takes to be confident of holding the nearest."""
    chosen, others = [ranking[0]], sorted(ranking[1:], key=lambda row: -row["p_nearest"])
    while sum(row["p_nearest"] for row in chosen) < CONFIDENT:
        chosen.append(others.pop(0))
    return sorted(chosen, key=lambda row: row["rank"])


def _either(rows: Sequence[Row]) -> str:
    *others, last = (row["neighbor_name"] for row in rows)
    return f"{', '.join(others)} or {last}"


def explanation(nearest: Sequence[Row], measures: Sequence[Row]) -> str:
    """What else is unusual about a set and each of these neighbours, from `explain_pair`."""
    sentences = []
    for neighbor in nearest:
        own = [row for row in measures if row["language_b"] == neighbor["neighbor"]]
        for reading in (ALIKE, UNLIKE):
            if found := [_with_shared(row) for row in own if row["reading"] == reading]:
                pair = f"This language and {neighbor['neighbor_name']}"
                sentences.append(f"{pair} are {reading} in {'; '.join(found)}.")
    return " ".join([*sentences, NO_CAUSE] if sentences else [])


def _with_shared(row: Row) -> str:
    return title_of(row["measure"]) + (f", sharing {row['shared']}" if row["shared"] else "")


def coverage_caveats(references: Sequence[Row], own: Row) -> Iterator[str]:
    """What the references lack, since nothing can be found near a language that is not there.

    `own` has the facts of the language that the set's label names, if it names one.
    """
    own_region = REGIONS.get(own["macroarea"])
    if thin := thin_regions(references, own_region):
        yield (
            f"The {len(references)} references hardly cover the indigenous languages of "
            f"{'its own region, ' if own_region else ''}{thin}, so a language from there may have "
            "nothing like it here."
        )
    if own["is_genealogical"] and not any(row["same_family"] for row in references):
        yield f"No reference is of its own family, {own['family']}."


def thin_regions(languages: Sequence[Row], only: str | None = None) -> str:
    """The regions that few of these languages are from, each with its count."""
    # A creole of English says little about the other languages of Australia.
    counts = Counter(
        REGIONS.get(row["macroarea"])
        for row in languages
        if row["family"] not in CONTACT_FAMILIES or row["macroarea"] == "Eurasia"
    )
    regions = [only] if only else dict.fromkeys(REGIONS.values())
    thin = (region for region in regions if counts[region] < FEWEST_IN_REGION)
    return " or of ".join(f"{region} ({counts[region] or 'none'})" for region in thin)


def recording_caveats(faults: Iterable[Row], is_word_list: bool, is_calibrated: bool) -> list[str]:
    details = [fault["detail"] for fault in faults]
    caveats = {
        " ".join([POOR_RECORDING, *details]): bool(details),
        WORD_LIST: is_word_list,
        NO_ATLAS: not is_calibrated,
    }
    return [caveat for caveat, applies in caveats.items() if applies]


def sample_caveats(n_clips: int, n_speakers: int, n_shared: int) -> list[str]:
    caveats = {
        f"The evidence is only {counted(n_clips, 'clip')}, and other sentences could well give "
        "another ranking.": n_clips < FEW_CLIPS,
        "With fewer than three known speakers, the intervals rest mostly on how much other "
        "speakers may differ, which the set itself cannot show.": n_speakers < 3,
        f"No FID: it takes {FEWEST_CLIPS} clips, and there are {n_clips}. "
        f"About {(FEWEST_CLIPS - n_clips) * 13} s more of speech would do.": n_clips < FEWEST_CLIPS,
        f"The references hold this same audio in {counted(n_shared, 'clip')}, "
        "left out for this placement.": n_shared > 0,
    }
    return [caveat for caveat, applies in caveats.items() if applies]
