"""Studies whose true distances are known: made up, or drawn from the atlas's speakers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from isophone.analytics.arrays import Codes, Floats, cosine_distances, group_means, rows_by_group
from isophone.warehouse.study.clips import Clips

DIMENSIONS = 512
# Variances in each dimension, beside 1 for the languages. Ten clips then hold nearly as much noise
# as language, and two speakers more.
SPEAKER_VARIANCE, CLIP_VARIANCE = 2.7, 3.0
SISTERS_COSINE = 0.46  # seen from the centre of 24 languages, that is a distance of 0.56

Speakers = Sequence[int]  # how many clips each of a language's speakers made


def as_clips(vectors: Floats, languages: Codes, speakers: Codes, prefix: str = "") -> Clips:
    order = np.argsort(languages, kind="stable")
    columns = (np.arange(len(order)), languages[order], speakers[order])
    ids, names, voices = (np.array([f"{prefix}{n:06}" for n in c], object) for c in columns)
    return Clips(
        ids,
        names,
        voices,
        vectors[order].astype(np.float32),
        np.full(len(ids), np.nan),
        np.zeros(len(ids), bool),
    )


def sister_centres(n_languages: int, rng: Generator, dimensions: int = DIMENSIONS) -> Floats:
    """Languages 0 and 1 are sisters, so are 2 and 3, and so on. All others are unrelated."""
    centres = rng.normal(size=(n_languages, dimensions))
    centres[1::2] = SISTERS_COSINE * centres[::2] + np.sqrt(1 - SISTERS_COSINE**2) * centres[1::2]
    return centres


def true_distances(centres: Floats) -> Floats:
    centred = centres - centres.mean(axis=0)
    return cosine_distances(centred, centred)


def made_up(centres: Floats, sizes: Sequence[Speakers], rng: Generator) -> Clips:
    n_clips = np.concatenate(sizes)
    speakers = np.repeat(np.arange(len(n_clips)), n_clips)
    languages = np.repeat(np.arange(len(sizes)), [sum(own) for own in sizes])
    voices = rng.normal(0, SPEAKER_VARIANCE**0.5, (len(n_clips), centres.shape[1]))
    noise = rng.normal(0, CLIP_VARIANCE**0.5, (len(speakers), centres.shape[1]))
    return as_clips(centres[languages] + voices[speakers] + noise, languages, speakers)


def shuffled_speakers(clips: Clips, n_languages: int, rng: Generator) -> Clips:
    """Real speakers dealt into languages at random, some of which get five times as many."""
    speakers = clips.known_speakers()[1]
    shares = np.where(np.arange(n_languages) < n_languages // 4, 5, 1)
    languages = rng.choice(n_languages, speakers.max() + 1, p=shares / shares.sum())
    return as_clips(clips.vectors, languages[speakers], speakers)


@dataclass(frozen=True)
class Population:
    """Each language is the mean vectors of its real speakers."""

    speakers: Floats
    languages: Codes  # of each speaker
    clip_deviations: Floats

    @classmethod
    def of(cls, real: Clips) -> "Population":
        clips, codes = real.known_speakers()
        means, counts = group_means(clips.vectors, codes), np.bincount(codes)[codes]
        scale = np.sqrt(counts / np.maximum(counts - 1, 1))[:, None]
        deviations = ((clips.vectors - means[codes]) * scale)[counts > 1]
        return cls(means, clips.codes[np.unique(codes, return_index=True)[1]], deviations)

    @property
    def centres(self) -> Floats:
        return group_means(self.speakers, self.languages)

    def draw(self, n_speakers: int, clips_each: int, rng: Generator) -> Clips:
        """Speakers with replacement. A clip is its speaker plus some real clip's deviation."""
        drawn = np.concatenate(
            [rng.choice(own, n_speakers) for own in rows_by_group(self.languages)]
        )
        speakers = np.repeat(np.arange(len(drawn)), clips_each)
        vectors = self.speakers[drawn[speakers]] + rng.choice(self.clip_deviations, len(speakers))
        return as_clips(vectors, self.languages[drawn[speakers]], speakers)
