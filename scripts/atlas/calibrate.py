"""Fit each built-in atlas's space, and write every tuned number to the calibration file.

    python scripts/atlas/calibrate.py [ENCODER...]

It needs the spoilt copies that build_atlas.py leaves in scripts/atlas/data, and no audio. Run it
after any change to the distances. An encoder takes about two minutes on two cores.
"""

import json
import sys
import zlib
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.parquet as pq
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from isophone.analytics.arrays import Floats
from isophone.analytics.spaces.lda import Fit, Method, Space
from isophone.ingest.atlases import built_in
from isophone.ingest.store.connection import ensure_warehouse, reading
from isophone.place.measuring import SETTINGS, Measurement
from isophone.place.verdict import evidence_of
from isophone.warehouse.atlas import BuiltInAtlas, vector_choices
from isophone.warehouse.clips import Clips, texts
from isophone.warehouse.facts import language_facts
from isophone.warehouse.selection import Selection
from isophone.warehouse.spaces import (
    FEWEST_SECONDS,
    CalibratedSpace,
    digest,
    fit_atlas,
    has_enough_clips,
)
from isophone.warehouse.tables import Row

SPOILT = Path(__file__).parent / "data"
# These were chosen by comparing a few values. docs/methods/benchmarks.md says on what.
METHOD = {
    "atlas_axes": 256,  # fewer axes ignore more of a poor microphone, and too few lose relatives
    "atlas_power": 0.25,  # of its variance that an axis is weighted by: the first are the surest
    "atlas_shrinkage": 0.25,
    "study_shrinkage": 0.5,  # a study may have far fewer clips
    "axes_factor": 1.45,  # by which fitting the axes on a study raises a distance's variance
    "borrowed_speakers": 4,  # what the space's noise counts for in an interval
    "most_borrowed": 1 / 3,  # of a squared length, where the noise is only presumed
    "least_deviations": 3,  # for a direction, a difference or a stray to be more than chance
    "noise_margin": 0.1,  # languages must differ even with this much more noise than was measured
    "word_style": 0.25,  # the cosine that two unrelated word lists may have for their style alone
    "voice_ratio": 0.045,  # the default atlas's, for a study with no speakers to show it
    "most_lost": 0.7,  # of its likeness by a clip that is no stray, for an encoder with no atlas
}
NUISANCE_RANK = 384
POOR_WEIGHT = 0.5  # of the moves that poor recorders make
OFFSET_WEIGHT = 2  # of a change of corpus, and of what all word lists have in common
FEWEST_LANGUAGES_IN_CORPUS = 5  # the mean of fewer says more about them than about their corpus
FALSE_STRAYS = 0.025
FOLDS, SHORT_S = 3, 30
COORDINATE_STEP = 1 / 16  # halves the file, and is lost in a clip's noise


def is_for_tuning(language: str) -> bool:
    """Every choice is made on this half of the languages, so that the other half can score it."""
    return zlib.crc32(language.encode()) % 2 == 0


def built_in_facts(languages: list[str]) -> dict[str, Row]:
    with TemporaryDirectory() as folder:
        ensure_warehouse(db := Path(folder, "empty.duckdb"))
        with reading(db) as con:
            return language_facts(con, languages)


class Material:
    """An atlas's clips with their corpora, and the vectors of their spoilt copies."""

    def __init__(self, atlas: BuiltInAtlas) -> None:
        self.atlas, self.clips, file = atlas, atlas.clips, atlas.file
        corpora = dict(zip(texts(file.clips["clip_id"]), texts(file.clips["corpus"]), strict=True))
        self.corpora = np.array([corpora[clip] for clip in self.clips.ids])
        copies = pq.read_table(SPOILT / f"{atlas.encoder}.parquet")
        # Each is of a clip that was recorded badly, or of a language that was cut into words.
        self._of = texts(copies["of"])
        columns = {name: np.stack(copies[name].to_numpy()) for name in file.vectors}
        self._copies = atlas.chosen(columns).astype(np.float32)

    def nuisance(self, kept: np.ndarray) -> Floats:
        """Rows whose outer products sum to the second moments of what is no part of a language."""
        clips = self.clips[kept]
        space = Fit(
            clips.vectors, clips.codes, Method(METHOD["study_shrinkage"], balanced=True)
        ).space
        poor = self._moves(space, dict(zip(clips.ids, clips.vectors, strict=True)))
        words = self._moves(space, dict(zip(clips.names, clips.centroids, strict=True)))
        parts = [clips[self.corpora[kept] == corpus] for corpus in np.unique(self.corpora[kept])]
        large = [part for part in parts if len(part.names) >= FEWEST_LANGUAGES_IN_CORPUS]
        offsets = [*(p.centroids.mean(axis=0) - space.centre for p in large), words.mean(axis=0)]
        rows = np.vstack(
            [poor * (POOR_WEIGHT / len(poor)) ** 0.5, np.array(offsets) * OFFSET_WEIGHT**0.5]
        )
        scale = clips.vectors.std(axis=0)
        values, axes = np.linalg.eigh((rows / scale).T @ (rows / scale))
        root = (axes[:, -NUISANCE_RANK:] * np.sqrt(values[-NUISANCE_RANK:])).T * scale
        return root.astype(np.float16).astype(float)

    def _moves(self, space: Space, originals: dict[str, Floats]) -> Floats:
        rows = [row for row, key in enumerate(self._of) if key in originals]
        before = np.array([originals[key] for key in self._of[rows]])
        return _sideways(space, before, self._copies[rows])

    def space(self, kept: np.ndarray, tuned: Row) -> tuple[CalibratedSpace, Floats]:
        nuisance = self.nuisance(kept)
        method = Method(METHOD["atlas_shrinkage"], SETTINGS.balance_languages, nuisance)
        return fit_atlas("", self.clips[kept], method, SETTINGS, tuned), nuisance


def _sideways(space: Space, before: Floats, after: Floats) -> Floats:
    """Each move, less its part along the line to the centre.

    Spoilt speech shows less of its language, and so moves towards the centre. That changes no
    cosine, and to whiten it away would be to whiten away the languages.
    """
    start, end = space.transform(before), space.transform(after)
    kept = (start * end).sum(axis=1, keepdims=True) / (start**2).sum(axis=1, keepdims=True)
    return after - space.centre - kept * (before - space.centre)


def stray_limit(space: CalibratedSpace, clips: Clips) -> float:
    def excess(limit: float) -> float:
        tried = replace(space, tuned=space.tuned | {"most_lost": limit})
        return Selection.of(clips, tried, SETTINGS).is_stray.mean() - FALSE_STRAYS

    return round(brentq(excess, 0.3, 2, xtol=0.005), 2)


def trials(material: Material, tuned: Row) -> Iterator[tuple[Row, bool]]:
    """Each tuning language is placed among references that lack it, and in a space that lacks
    either its corpus or it. This gives the evidence, and whether the nearest family was right."""
    clips, corpora = material.clips, material.corpora
    facts = built_in_facts(clips.names)
    chosen = [name for name in clips.names if is_for_tuning(name) and not facts[name]["is_contact"]]
    is_chosen = np.isin(clips.languages, chosen)
    designs = [(corpora == corpus, False) for corpus in np.unique(corpora[is_chosen])]
    designs += [(np.isin(clips.languages, chosen[fold::FOLDS]), True) for fold in range(FOLDS)]
    for is_out, do_return in designs:
        references = clips if do_return else clips[~is_out]
        parts = list(_sets(clips[is_out & is_chosen], corpora[is_out & is_chosen]))
        sets = {f"{number:04}": part for number, part in enumerate(parts)}
        labelled = [replace(p, languages=np.full(len(p), key, object)) for key, p in sets.items()]
        space = material.space(~is_out, tuned)[0]
        measured = Measurement(
            space, references[has_enough_clips(references)], sum(labelled[1:], labelled[0])
        )
        for key, part in sets.items():
            own = facts[part.names[0]]
            rows = [facts[row["neighbor"]] | row for row in measured.ranking(key)]
            if ranking := [row for row in rows if row["neighbor"] != own["language"]]:
                is_right = ranking[0]["subfamily"] == own["subfamily"]
                yield evidence_of(ranking), is_right


def _sets(clips: Clips, corpora: np.ndarray) -> Iterator[Clips]:
    """Each language's clips in each corpus, whole and cut short."""
    for corpus in np.unique(corpora):
        for own in clips[corpora == corpus].by_language():
            elapsed = own.seconds.cumsum()
            if elapsed[-1] >= FEWEST_SECONDS:
                yield own
            if elapsed[-1] >= 2 * SHORT_S:
                yield own[elapsed - own.seconds < SHORT_S - 5]


def verdict_weights(material: Material, tuned: Row) -> Row:
    evidence, is_right = zip(*trials(material, tuned), strict=True)
    # The penalty only keeps a few hundred trials from giving certainty.
    regression = LogisticRegression(C=100, fit_intercept=False, max_iter=1000)
    weights = regression.fit([list(row.values()) for row in evidence], is_right).coef_[0]
    return dict(zip(evidence[0], weights.round(2).tolist(), strict=True))


def write_space(material: Material, kept: np.ndarray) -> Row:
    """Fit on these of the atlas's clips, and return the space's entry for the calibration file."""
    atlas, (found, nuisance) = material.atlas, material.space(kept, METHOD)
    widths = np.cumsum([matrix.shape[1] for matrix in atlas.file.vectors.values()])
    parts = zip(atlas.file.vectors, np.split(nuisance, widths[:-1], axis=1), strict=True)
    matrices = {
        "axes": found.space.axes,
        "points": np.round(found.fitted.vectors / COORDINATE_STEP) * COORDINATE_STEP,
        **{f"nuisance {name}": part for name, part in parts},
    }
    stored = {name: matrix.astype(np.float16) for name, matrix in matrices.items()}
    stored["centre"] = found.space.centre.astype(np.float32)
    np.savez_compressed(built_in.space_file(atlas.encoder), allow_pickle=False, **stored)
    return {
        "name": f"{atlas.encoder} atlas {digest([stored['axes'].tobytes().hex()])}",
        "size": found.size,
        "noise": {name: float(f"{value:.4g}") for name, value in asdict(found.noise).items()},
    }


def calibrated(encoder: str) -> Row:
    choices, vectors = vector_choices(built_in.atlas_named(encoder).vectors), {}
    # A placement falls back to the first vector where some clips have no other.
    for vector in dict.fromkeys((choices[0], choices[-1])):
        material = Material(BuiltInAtlas(encoder, vector))
        clips, everything = material.clips, np.ones(len(material.clips), bool)
        tuning = clips[np.array(list(map(is_for_tuning, clips.languages)))]
        tuned = {"most_lost": stray_limit(material.space(everything, METHOD)[0], tuning)}
        vectors[vector] = tuned | {"verdict": verdict_weights(material, METHOD | tuned)}
    return write_space(material, everything) | {"vectors": vectors}


def write_calibration(spaces: Row) -> None:
    text = json.dumps({"method": METHOD, "spaces": dict(sorted(spaces.items()))}, indent=2)
    built_in.calibration_file().write_text(text + "\n", encoding="utf-8")


def main(*encoders: str) -> None:
    spaces = built_in.calibration()["spaces"]
    for encoder in encoders or [file.stem for file in sorted(SPOILT.glob("*.parquet"))]:
        spaces[encoder] = calibrated(encoder)
        write_calibration(spaces)
        print(encoder, spaces[encoder], flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
