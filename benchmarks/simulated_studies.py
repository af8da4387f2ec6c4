"""Studies whose true distances are known: made up, or drawn from the atlas's speakers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from common_voice_atlas import ingest_clips
from numpy.random import Generator

from isophone import Warehouse
from isophone.analytics.arrays import Codes, Floats, cosine_distances, group_means, rows_by_group
from isophone.ingest.store.connection import reading
from isophone.warehouse.build import build
from isophone.warehouse.clips import Clips
from isophone.warehouse.tables import square_of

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


def made_up(
    centres: Floats,
    sizes: Sequence[Speakers],
    rng: Generator,
    variances: tuple[float, float] = (SPEAKER_VARIANCE, CLIP_VARIANCE),
) -> Clips:
    n_clips = np.concatenate(sizes)
    speakers = np.repeat(np.arange(len(n_clips)), n_clips)
    languages = np.repeat(np.arange(len(sizes)), [sum(own) for own in sizes])
    voices = rng.normal(0, variances[0] ** 0.5, (len(n_clips), centres.shape[1]))
    noise = rng.normal(0, variances[1] ** 0.5, (len(speakers), centres.shape[1]))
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


class Result(NamedTuple):
    """Of one study, with its languages in order. NaN is NULL."""

    distances: Floats
    low: Floats
    high: Floats
    highest_support: float
    n_dropped: int


def built(
    studies: Sequence[Clips], is_built_in: bool, with_trees: bool = False, **settings: Any
) -> list[Result]:
    """Ingest and build the studies. Their vectors are the default encoder's if `is_built_in`.

    A build takes seconds, so they share one where that changes nothing: each as an encoder of its
    own, or in the built-in space as further languages.
    """
    if is_built_in and len(studies) > (size := 1 if with_trees else 5):
        batches = (studies[start : start + size] for start in range(0, len(studies), size))
        return [one for batch in batches for one in built(batch, True, with_trees, **settings)]
    studies = [
        replace(
            one,
            **{name: f"{n:03} " + getattr(one, name) for name in ("ids", "languages", "speakers")},
        )
        for n, one in enumerate(studies)
    ]
    with TemporaryDirectory() as folder:
        warehouse = Warehouse(Path(folder, "simulated.duckdb"))
        if is_built_in:
            ingest_clips(warehouse, sum(studies[1:], studies[0]))
        for number, one in enumerate(() if is_built_in else studies):
            columns = {
                "language": one.languages,
                "speaker": one.speakers,
                "embedding": list(one.vectors),
            }
            pq.write_table(pa.table(columns), file := Path(folder, f"{number}.parquet"))
            warehouse.ingest_embeddings(file, f"study {number}")
        select = ["+tree_nodes" if with_trees else "+int_speech_distances"]
        build(warehouse.path, {"min_clips": 2, **settings}, select)
        with reading(warehouse.path) as con:
            pairs = con.sql("from main_intermediate.int_speech_distances").to_arrow_table()
            used = con.sql("from main_intermediate.int_used_points").select("language").fetchall()
            supports = con.sql(
                "select members[1], support from tree_nodes where tree = 'overall' and support >= 0"
                if with_trees
                else "select '', 0 limit 0"
            ).fetchall()
    return [
        Result(
            square_of(pairs, "lda_cosine", one.names),
            square_of(pairs, "lda_cosine_low", one.names),
            square_of(pairs, "lda_cosine_high", one.names),
            max((support for name, support in supports if name in one.names), default=0),
            len(one) - sum(name.startswith(f"{number:03} ") for (name,) in used),
        )
        for number, one in enumerate(studies)
    ]
