"""Which space some clips are measured in: their encoder's built-in one, or one fitted on them."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache

import numpy as np

from isophone.analytics.arrays import Floats, group_means, row_chunks
from isophone.analytics.spaces.lda import N_FOLDS, Fit, Method, Space, discriminants
from isophone.analytics.spaces.noise import Noise, measure_noise
from isophone.analytics.spaces.selection import folds_of
from isophone.base.progress import counted
from isophone.ingest.atlases.built_in import calibration, space_file
from isophone.warehouse.atlas import BuiltInAtlas, atlas_of, vector_choices
from isophone.warehouse.clips import Clips
from isophone.warehouse.settings import Settings, noun_for
from isophone.warehouse.tables import Row
from isophone.warehouse.vectors import room_for

# Unless `min_clips` is set, a language needs either of these.
FEWEST_CLIPS, FEWEST_SECONDS = 10, 20
FEWEST_WORD_SECONDS = 10  # a minute of a word list may hold no more, once its pauses are gone
# The settings that a space depends on.
SHAPING = {"shrinkage", "balance_languages", "ignore_microphones"}
# Of `CalibratedSpace.row`, which the macros in macros/distances.sql read.
COLUMNS = (
    "name varchar, space_size integer, uses_atlas boolean, ignores_microphones boolean, "
    "centre varchar, balance_languages boolean, n_axes integer, clip_noise double, "
    "voice_noise double, voice_spread double, axis_share double, language_share double, "
    "axes_factor double, borrowed_speakers double, "
    "most_borrowed double, least_deviations double, noise_margin double, word_style double"
)


@dataclass(frozen=True)
class CalibratedSpace:
    name: str
    size: int  # the languages that it was fitted on
    space: Space
    fitted: Clips  # with the coordinates that they have when they are left out of the fit
    noise: Noise
    tuned: Row  # from the calibration file
    settings: Settings
    uses_atlas: bool
    ignores_microphones: bool
    centre: str  # that of the `atlas`, the `study`, or one language's `varieties`

    def locate(self, clips: Clips) -> Clips:
        """The clips with their coordinates in place of their vectors."""
        known = {clip: row for row, clip in enumerate(self.fitted.ids)}
        rows = np.array([known.get(clip, -1) for clip in clips.ids], int)
        points = room_for(len(clips), self.fitted.vectors[:0])
        old, new = np.flatnonzero(rows >= 0), np.flatnonzero(rows < 0)
        for part in row_chunks(len(clips)):
            points[old[part]] = self.fitted.vectors[rows[old[part]]]
            points[new[part]] = self.space.transform(clips.vectors[new[part]])
        return replace(clips, vectors=points)

    def row(self) -> Row:
        return {
            "name": self.name,
            "space_size": self.size,
            "uses_atlas": self.uses_atlas,
            "ignores_microphones": self.ignores_microphones,
            "centre": self.centre,
            "balance_languages": self.settings.balance_languages,
            "n_axes": self.space.axes.shape[1],
            **asdict(self.noise),
            **self.tuned,
            # The atlas's axes are the scale itself. A study's would move with other speakers.
            "axes_factor": 1 if self.uses_atlas else self.tuned["axes_factor"],
        }

    def for_varieties(self, clips: Clips, settings: Settings) -> "CalibratedSpace":
        """From the atlas's centre, all the varieties of one language lie the same way."""
        name = f"{self.name}, from the centre of {_named(clips, settings)}"
        return replace(self, name=name if self.uses_atlas else self.name, centre="varieties")


def space_for(clips: Clips, atlas: BuiltInAtlas | None, settings: Settings) -> CalibratedSpace:
    if atlas and settings.use_atlas:
        return atlas_space(atlas, **settings.model_dump(include=SHAPING))
    method = method_of(atlas, settings)
    fit = Fit(clips.vectors, clips.codes, method)
    name = f"fitted on {_named(clips, settings)}"
    return _calibrated(name, fit, clips, settings, calibration()["method"], method, False)


def method_of(atlas: BuiltInAtlas | None, settings: Settings) -> Method:
    """Only an encoder's atlas knows how microphones, corpora and word lists move a vector."""
    nuisance = None
    if atlas and settings.ignore_microphones:
        with np.load(space_file(atlas.encoder)) as stored:
            parts = {name: stored[f"nuisance {name}"] for name in atlas.file.vectors}
        nuisance = atlas.chosen(parts).astype(float)
    shrinkage = shrinkage_of(settings.shrinkage, bool(atlas) and settings.use_atlas)
    return Method(shrinkage, settings.balance_languages, nuisance)


def shrinkage_of(given: float | None, uses_atlas: bool) -> float:
    usual = calibration()["method"]["atlas_shrinkage" if uses_atlas else "study_shrinkage"]
    return usual if given is None else given


def refitting_method(encoder: Row, settings: Settings) -> Method | None:
    """For a row of `int_encoders`, if its coordinates are those of the very clips that were fitted.

    They would flatter any check of stability, which then has to fit its own spaces.
    """
    atlas = atlas_of(encoder, encoder["vector_name"])
    is_held_out = settings.correct_noise or (atlas and settings.use_atlas)
    return None if is_held_out else method_of(atlas, settings)


@cache
def atlas_space(atlas: BuiltInAtlas, **shaping: object) -> CalibratedSpace:
    """The shipped space, unless a setting or the vector asks for the atlas to be fitted again."""
    own = calibration()["spaces"][atlas.encoder]
    settings = Settings.model_validate(shaping)
    tuned = calibration()["method"] | own["vectors"].get(atlas.vector, {})
    changes = settings.model_dump(exclude_defaults=True)
    if atlas.vector != vector_choices(atlas.file.vectors)[-1]:
        changes["vector"] = atlas.vector
    if changes:
        name = " ".join([own["name"], "with", *(f"{k}={v}" for k, v in changes.items())])
        return fit_atlas(name, atlas.clips, method_of(atlas, settings), settings, tuned)
    with np.load(space_file(atlas.encoder)) as stored:
        centre, axes, points = (stored[n].astype(np.float32) for n in ("centre", "axes", "points"))
    fitted = replace(atlas.clips, vectors=points)
    return CalibratedSpace(
        own["name"], own["size"], Space(centre, axes), fitted, Noise(**own["noise"]), tuned,
        settings, uses_atlas=True, ignores_microphones=True, centre="atlas",
    )  # fmt: skip


def fit_atlas(
    name: str, clips: Clips, method: Method, settings: Settings, tuned: Row
) -> CalibratedSpace:
    references = clips[has_enough_clips(clips)]
    method = replace(method, n_axes=tuned["atlas_axes"], power=tuned["atlas_power"])
    fit = Fit(references.vectors, references.codes, method)
    found = _calibrated(name, fit, references, settings, tuned, method, True)
    return replace(found, fitted=found.locate(clips))


def _calibrated(
    name: str,
    fit: Fit,
    clips: Clips,
    settings: Settings,
    tuned: Row,
    method: Method,
    is_atlas: bool,
) -> CalibratedSpace:
    """Törö et al. measure the very clips that they fit, and so does a recipe that keeps noise."""
    n_folds = N_FOLDS if settings.correct_noise else 1
    points = fit.cross_fitted(folds_of(clips.codes, clips.speaker_codes, n_folds))
    noise = measure_noise(
        points, clips.codes, clips.speaker_codes, clips.seconds, tuned["voice_ratio"]
    )
    return CalibratedSpace(
        name, len(clips.names), fit.space, replace(clips, vectors=points), noise, tuned, settings,
        is_atlas, method.nuisance is not None, "atlas" if is_atlas else "study",
    )  # fmt: skip


def own_centre(points: Clips, settings: Settings) -> Floats:
    """The mean of the languages, each as the distances will take it."""
    means = points.centroids
    if settings.correct_noise:
        voices = (group_means(one.vectors, _voices(one)) for one in points.by_language())
        means = np.array([own.mean(axis=0) for own in voices])
    return np.average(means, 0, None if settings.balance_languages else np.bincount(points.codes))


def discriminants_of(points: Clips, space: Row) -> tuple[Floats, Floats]:
    """Of a study's used clips, and its row of `int_spaces`. About their own centre, the languages
    span one axis fewer than their number."""
    counts = np.bincount(points.codes)
    weights = np.ones(len(counts)) if space["balance_languages"] else counts.astype(float)
    axes, shares = discriminants(points.centroids, weights)
    n_axes = len(counts) - (space["centre"] != "atlas")
    return axes[:, :n_axes], shares[:n_axes]


def _voices(clips: Clips) -> np.ndarray:
    return np.unique(clips.speaker_codes, return_inverse=True)[1]


def has_enough_clips(
    clips: Clips, min_clips: int | None = None, is_study: bool = False
) -> np.ndarray:
    """For each clip, whether its language is large enough to analyse."""
    is_enough = np.bincount(clips.codes) >= (min_clips or FEWEST_CLIPS)
    if min_clips is None and len(clips):
        seconds = np.bincount(clips.codes, np.nan_to_num(clips.seconds))
        fewest = np.where(clips.are_word_lists, FEWEST_WORD_SECONDS, FEWEST_SECONDS)
        # A survey may have only ten words from each of its villages.
        usual = np.median(seconds) if is_study else np.inf
        is_enough |= (seconds > 0) & (seconds >= np.minimum(fewest, usual / 2))
    return is_enough[clips.codes]


def digest(texts: Iterable[object]) -> str:
    return hashlib.sha256("\0".join(map(str, texts)).encode()).hexdigest()[:8]


def _named(clips: Clips, settings: Settings) -> str:
    """Two studies get one name only if they have the same clips, in the same groups."""
    shaping = settings.model_dump_json(include=SHAPING | {"correct_noise", "vector"})
    parts = [*clips.ids, *clips.codes, *clips.speaker_codes, shaping]
    return f"{counted(len(clips.names), noun_for(settings.unit))} {digest(parts)}"
