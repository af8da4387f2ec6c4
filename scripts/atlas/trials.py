"""Placing the atlas's own languages among references that have not heard them.

The verdicts are calibrated on these trials, and benchmarks/placement_scorecard.py scores them.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from isophone.ingest.languages import resolve_encoder_labels
from isophone.ingest.store.connection import ensure_warehouse, reading
from isophone.warehouse.placement.nuisance import space_for_sentences
from isophone.warehouse.placement.reference_space import SETTINGS
from isophone.warehouse.placement.verdict import FAR_SHARE, Evidence, Limits, lead_of
from isophone.warehouse.project import TemporaryModels
from isophone.warehouse.spaces.fitting import FEWEST_SECONDS
from isophone.warehouse.study.atlas import BuiltInAtlas
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.tables import Row, rows_of

FOLDS = 3
SHORT_S = 30
N_REPLICATES = 100
CONTACT_CORPUS = "apics"  # its languages are creoles, pidgins and mixed languages
# A close match is to be of the right family 85% of the time, and a limit from so few trials needs
# room for error.
RIGHT_SHARE = 0.92


@dataclass(frozen=True)
class Trial:
    language: str
    corpus: str
    evidence: Evidence
    is_short: bool  # cut to half a minute
    ranking: list[Row]  # nearest first, with each neighbour's facts

    def among_others(self) -> "Trial":
        """As if the references lacked its language."""
        others = [row for row in self.ranking if row["neighbor"] != self.language]
        return replace(self, ranking=others)


def is_for_tuning(language: str) -> bool:
    """Every choice is made on this half of the languages, so that the other half can score it."""
    return zlib.crc32(language.encode()) % 2 == 0


def calibrated_limits(atlas: BuiltInAtlas) -> Limits:
    """From the hardest case: a language that the references lack, from a corpus that they lack."""
    facts, contact = language_facts(), contact_languages(atlas)
    trials = [
        trial.among_others()
        for trial in without_each_corpus(atlas, facts)
        if is_for_tuning(trial.language) and trial.language not in contact
    ]
    trials.sort(key=lambda trial: -lead_of(trial.ranking))
    is_right = [t.ranking[0]["subfamily"] == facts[t.language]["subfamily"] for t in trials]
    shares = np.cumsum(is_right) / np.arange(1, len(trials) + 1)
    last = trials[np.flatnonzero(shares >= RIGHT_SHARE).max()]
    far = np.quantile([trial.ranking[0]["distance"] for trial in trials], FAR_SHARE)
    return Limits(round(max(float(lead_of(last.ranking)), 0), 3), round(float(far), 3))


def language_facts(db: Path | None = None) -> dict[str, Row]:
    """Of the atlases' languages, and those of a warehouse if one is given."""
    with TemporaryDirectory() as folder:
        ensure_warehouse(db := db or Path(folder, "empty.duckdb"))
        with reading(db) as con:
            rows = rows_of(TemporaryModels(con).ref("int_placement_languages"))
    return {row["language"]: row for row in rows}


def trained_languages(atlas: BuiltInAtlas) -> set[str]:
    return {language.key for language in resolve_encoder_labels(atlas.file.info.labels).values()}


def contact_languages(atlas: BuiltInAtlas) -> set[str]:
    return set(atlas.clips.languages[atlas.corpora_of(atlas.clips) == CONTACT_CORPUS])


def without_each_corpus(atlas: BuiltInAtlas, facts: dict[str, Row]) -> Iterator[Trial]:
    corpora = atlas.corpora_of(atlas.clips)
    for corpus in np.unique(corpora):
        yield from _trials(atlas, facts, corpora == corpus, returning=[])


def without_each_language(atlas: BuiltInAtlas, facts: dict[str, Row]) -> Iterator[Trial]:
    """A share of the languages is left out of each fit, and all but the placed one then return."""
    clips = atlas.clips
    for fold in range(FOLDS):
        trials = _trials(atlas, facts, clips.codes % FOLDS == fold, clips.names[fold::FOLDS])
        yield from (trial.among_others() for trial in trials)


def _trials(
    atlas: BuiltInAtlas, facts: dict[str, Row], is_placed: np.ndarray, returning: Sequence[str]
) -> Iterator[Trial]:
    fitted, placed = atlas.clips[~is_placed], atlas.clips[is_placed]
    references = space_for_sentences(fitted, atlas)
    returned = [one for one in map(placed.of, returning) if one.seconds.sum() >= FEWEST_SECONDS]
    names = [*references.names, *(one.names[0] for one in returned)]
    sets = list(_sets(atlas, placed))
    estimate = references.estimate([*returned, *(clips for *_, clips in sets)])
    _, high = estimate.intervals(estimate.replicates(N_REPLICATES, SETTINGS.seed))
    for row, (corpus, is_short, clips) in enumerate(sets, len(names)):
        distances = estimate.distances[row, : len(names)]
        ranking = [
            facts[names[n]]
            | {"neighbor": names[n], "distance": distances[n], "distance_high": high[row, n]}
            for n in distances.argsort()
        ]
        yield Trial(
            clips.names[0],
            corpus,
            Evidence(len(clips), clips.seconds.sum(), False),
            is_short,
            ranking,
        )


def _sets(atlas: BuiltInAtlas, placed: Clips) -> Iterator[tuple[str, bool, Clips]]:
    """Each language's clips in each corpus, whole and cut short."""
    corpora = atlas.corpora_of(placed)
    for corpus, language in sorted(set(zip(corpora, placed.languages, strict=True))):
        clips = placed[(corpora == corpus) & (placed.languages == language)]
        elapsed = clips.seconds.cumsum()
        if elapsed[-1] >= FEWEST_SECONDS:
            yield corpus, False, clips
        if elapsed[-1] >= 2 * SHORT_S:
            yield corpus, True, clips[elapsed - clips.seconds < SHORT_S - 5]
