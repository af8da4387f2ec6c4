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

FEWEST_IN_REGION = 5
FEW_CLIPS = 5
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
    verdicts.CLOSE: (
        "It sounds {family}, and the chance that this is its {rank} is {chance}: a close match."
    ),
    verdicts.LOOSE: (
        "It may be {family}, and the chance that this is its {rank} is {chance}: a loose match."
    ),
    verdicts.NOTHING_CLOSE: (
        "Nothing is close: the nearest {rank} is {family}, and the chance that this is its own is "
        "only {chance}."
    ),
    verdicts.UNCALIBRATED: (
        "The nearest {rank} is {family}, but nobody has measured how often this encoder is right."
    ),
}
WORD_LIST = "These are single words, whose ranking is much less reliable than that of sentences."
POOR_RECORDING = "It is recorded unlike its references, which weakens every likeness."
NO_ATLAS = "This encoder has no built-in atlas, so its distances do not allow for microphones."
NO_DESCENT = "Sounding alike is no evidence of common descent."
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
    first, chances = ranking[0], "over 99%" if (chance or 0) > 0.99 else f"{chance or 0:.0%}"
    is_branch = first["subfamily"] != first["family"]
    family = first["subfamily"] or f"kin to {first['neighbor_name']}"
    rank = (
        "group"
        if not first["subfamily"] or first["is_contact"]
        else "branch"
        if is_branch
        else "family"
    )
    opening = OPENINGS[verdict].format(family=family, rank=rank, chance=chances)
    rival = verdicts.rival_of(ranking) if verdict == verdicts.LOOSE else None
    return opening + (f" The next is {rival['subfamily']}." if rival else "")


def mixture(n_strays: int, n_clips: int) -> Iterator[str]:
    if n_strays:
        yield f"That leaves out {n_strays} of the {n_clips} clips, for not belonging with the rest."
    if n_strays >= MIXTURE_SHARE * n_clips:
        yield "These recordings may be a mixture of languages, so listen to those clips."


def sample_of(about: Row) -> str:
    speakers = (
        counted(about["n_speakers"], "speaker") if about["n_speakers"] else "speakers unknown"
    )
    return f"{counted(about['n_clips'], 'clip')}, {about['duration_s']:.0f} s, {speakers}"


def explanation(nearest: Sequence[Row], measures: Sequence[Row]) -> str:
    """What else is unusual about a set and each of these neighbours, from `explain_pair`."""
    sentences = []
    for neighbor in nearest:
        own = [row for row in measures if row["language_b"] == neighbor["neighbor"]]
        for reading in (ALIKE, UNLIKE):
            if found := [_with_shared(row) for row in own if row["reading"] == reading]:
                pair = f"This set and the reference {neighbor['neighbor_name']}"
                sentences.append(f"{pair} are {reading} in {'; '.join(found)}.")
    return " ".join([*sentences, NO_CAUSE] if sentences else [])


def _with_shared(row: Row) -> str:
    return title_of(row["measure"]) + (f", sharing {row['shared']}" if row["shared"] else "")


def coverage_caveats(references: Sequence[Row], own: Row) -> Iterator[str]:
    """What the references lack for the language that the set's label names, if it names one."""
    if (region := REGIONS.get(own["macroarea"])) and (thin := thin_regions(references, region)):
        yield f"The references hardly cover the indigenous languages of its own region, {thin}."
    if own["is_genealogical"] and not any(row["same_family"] for row in references):
        yield f"No reference is of its own family, {own['family']}."


def notes_of(references: Sequence[Row], own: Row, n_clips: int) -> Iterator[str]:
    """What need not bear on the answer."""
    if references and not own["macroarea"] and (thin := thin_regions(references)):
        yield f"The {len(references)} references hardly cover the indigenous languages of {thin}."
    if references and n_clips < FEWEST_CLIPS:
        more = f"About {(FEWEST_CLIPS - n_clips) * 13} s more of speech would do."
        yield f"No FID: it takes {FEWEST_CLIPS} clips, and there are {n_clips}. {more}"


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
        f"The evidence is only {counted(n_clips, 'clip')}, so other sentences could rank "
        "differently.": n_clips < FEW_CLIPS,
        "With under three known speakers, the intervals rest on how much others' voices "
        "differ.": n_speakers < 3,
        f"The references hold this same audio in {counted(n_shared, 'clip')}, "
        "left out for this placement.": n_shared > 0,
    }
    return [caveat for caveat, applies in caveats.items() if applies]
