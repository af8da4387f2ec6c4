"""Placements as they are read in a terminal: one screen, or every detail."""

import re
from collections.abc import Iterable, Iterator
from textwrap import fill

from more_itertools import map_reduce
from tabulate import tabulate

from isophone.base.progress import counted, listed
from isophone.base.templates import filled
from isophone.place.result import PlaceResult
from isophone.place.verdict import ranks_languages
from isophone.place.wording import NO_DESCENT, NO_DIRECTION, explanation, sample_of
from isophone.warehouse.listening import stray_table
from isophone.warehouse.tables import Row

WIDTH, HEIGHT = 100, 22  # which leaves two lines of a screen for the ingest
# How many neighbours, strays and pairs of sets an answer lists: the first of these that fits.
SIZES = ((5, 3, 3), (5, 2, 1), (3, 2, 1), (3, 1, 1), (3, 0, 1))
TOP_IN_DETAIL, TOP_CONFUSIONS, MOST_STRAYS = 10, 5, 30
SCALE = "A distance of 0 sounds the same, and 1 has no likeness."
DISTANCE = {
    "distance": "{distance:.2f}",
    "90% interval": "{distance_low:.2f} to {distance_high:.2f}",
}
RANKING = {
    "": "{rank}",
    "sounds like": "{neighbor_name:.30} ({neighbor})",
    "family": "{subfamily:.24}",
}
MEASURES = {
    "": "{rank}",
    "sounds like": "{neighbor_name:.24}",
    "cosine": "{cosine_similarity:.3f}",
    "FID": "{fid:,.0f}",
    "FID floor": "{fid_floor:,.0f}",
    "trained on": "{is_trained}",
    "LDND": "{lexical_ldnd:.2f}",
    "km": "{geographic_km:,.0f}",
}
SAMPLES = {
    "": "{rank}",
    "reference": "{neighbor_name:.24}",
    "seconds": "{neighbor_duration_s:,.0f}",
    "clips": "{neighbor_clips:,}",
    "speakers": "{neighbor_speakers:,}",
    "corpora": "{neighbor_corpora:.36}",
}
CONFUSIONS = {
    "the encoder takes it for": "{predicted_name} ({predicted_language})",
    "clips": "{rate:.0%}",
    "mean probability": "{mean_probability:.0%}",
    "rate on other languages": "{base_rate:.1%}",
}
SETS = {
    "set": "{language:.18}",
    "verdict": "{verdict}",
    "family": "{subfamily:.16}",
    "chance": "{p_family:.0%}",
    "nearest": "{neighbor_name:.18}",
    "distance, 90%": "{distance:.2f}[ ({distance_low:.2f}-{distance_high:.2f})]",
}


def describe(result: PlaceResult, top: int | None = None, details: bool = False) -> str:
    """Several sets get a line each, unless `top` or `details` asks for their rankings."""
    sets = result.placed_sets.to_pylist()
    closing = fill(f"{SCALE} {NO_DESCENT}" + " --details says more." * (not details), WIDTH)
    for n_neighbors, n_strays, n_pairs in SIZES:
        if details:
            parts = [part for one in sets for part in _details(result, one, top or TOP_IN_DETAIL)]
            n_pairs = TOP_IN_DETAIL * len(sets)
        elif len(sets) == 1 or top:
            parts = [p for one in sets for p in _answer(result, one, top or n_neighbors, n_strays)]
        else:
            parts = list(_overview(result, sets))
        text = "\n\n".join(filter(None, [*parts, between_sets(result, n_pairs), closing]))
        if details or top or len(sets) > 1 or text.count("\n") < HEIGHT:
            break
    return text


def _answer(result: PlaceResult, about: Row, top: int, n_strays: int) -> Iterator[str]:
    yield _opening(about)
    ranking = _table(result.of_set("placements", about)[:top], RANKING | DISTANCE)
    yield ranking or _table(result.of_set("language_confusions", about)[:top], CONFUSIONS)
    yield "\n".join(filter(None, [_wrapped(about["caveats"]), strays_of(result, about, n_strays)]))


def _details(result: PlaceResult, about: Row, top: int) -> Iterator[str]:
    ranking = result.of_set("placements", about)[:top]
    chances = {"nearest": "{p_nearest:.0%}"} if ranks_languages(about) else {}
    yield _opening(about)
    yield from (_table(ranking, form) for form in (RANKING | DISTANCE | chances, MEASURES, SAMPLES))
    yield fill(explanation(ranking[:1], result.of_set("explanations", about)), WIDTH)
    yield _table(result.of_set("language_confusions", about)[:TOP_CONFUSIONS], CONFUSIONS)
    yield _wrapped([*about["caveats"], *about["notes"]])
    yield strays_of(result, about)


def _overview(result: PlaceResult, sets: list[Row]) -> Iterator[str]:
    nearest = {row["language"]: row for row in result.placements[::-1].to_pylist()}
    yield _table([nearest.get(about["language"], {}) | about for about in sets], SETS)
    # Without the figures, which differ from set to set.
    concerns = (
        (re.sub(r"\d+ clips?", "a few clips", one.split(". ")[0].rstrip(".")), about["language"])
        for about in sets
        for one in about["caveats"]
    )
    names = map_reduce(concerns, lambda concern: concern[0], lambda concern: concern[1])
    names["Some clips do not belong, and are left out"] = [
        about["language"] for about in sets if about["n_strays"]
    ]
    names["Too unclear to rank, being like the average of all languages"] = [
        about["language"] for about in sets if about["summary"].startswith(NO_DIRECTION)
    ]
    yield _wrapped(f"{listed(own, 3)}: {caveat}." for caveat, own in names.items() if own)


def _opening(about: Row) -> str:
    name, language = about["name"], about["language"]
    heading = name + f" ({language})" * (name != language)
    return _wrapped([f"{heading}: {sample_of(about)}, {about['encoder']}", about["summary"]])


def strays_of(result: PlaceResult, about: Row, most: int = MOST_STRAYS) -> str:
    strays = [clip for clip in result.of_set("clip_neighbors", about) if clip["is_stray"]]
    if not (strays and most):
        return ""
    clearest = sorted(strays, key=lambda clip: clip["distance"])[:most]
    table = stray_table(clearest, result.clip_spans.to_pylist(), is_brief=most < MOST_STRAYS)
    clips = counted(len(strays), "stray clip")
    return f"`isophone export tiers --out FOLDER` marks the {clips} for ELAN or Praat.\n{table}"


def between_sets(result: PlaceResult, most: int) -> str:
    """The nearest pairs. Two sets that were both placed just now are given once."""
    pairs = sorted(result.set_distances.to_pylist(), key=lambda pair: pair["distance"])
    once = {frozenset((pair["language_a"], pair["language_b"])): pair for pair in pairs}
    names = {"placed sets": "{language_a:.32} and {language_b:.32}"}
    return _table(list(once.values())[:most], names | DISTANCE)


def _wrapped(paragraphs: Iterable[str]) -> str:
    return "\n".join(fill(paragraph, WIDTH) for paragraph in paragraphs)


def _table(rows: list[Row], templates: dict[str, str]) -> str:
    """Columns with nothing known are left out."""
    columns = {title: [filled(form, row) for row in rows] for title, form in templates.items()}
    shown = {title: cells for title, cells in columns.items() if any(cells)}
    return tabulate(shown, headers="keys", tablefmt="plain", disable_numparse=True)
