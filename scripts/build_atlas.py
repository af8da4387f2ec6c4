"""Rebuild the shipped atlas from Common Voice recordings.

    python scripts/build_atlas.py MANIFEST [ENCODER ...]

The manifest lists whole sentences with their language and speaker. Run this after any change to
audio preparation or to an encoder's fingerprint. It takes about 20 minutes on two cores.
"""

import sys
import zlib
from pathlib import Path

import numpy as np
from more_itertools import map_reduce
from word_imitations import imitate

from isophone.ingest.arrays import Floats
from isophone.ingest.atlas import Atlas, write_atlas
from isophone.ingest.audio.waves import SAMPLE_RATE, AudioError, load_clips
from isophone.ingest.corpora.recognition import read_corpus
from isophone.ingest.corpora.records import Recording
from isophone.ingest.encoders import load_encoder
from isophone.ingest.encoders.interface import Embedded, Encoder, EncoderInfo
from isophone.ingest.languages import resolve_labels
from isophone.ingest.spans import Clip, Span, source_id

ENCODERS = ("whisper-base", "whisper-small")
IMITATIONS = 16
SENTENCES_IN_IMITATION = 6


def read_sentences(manifest: Path) -> tuple[list[Recording], list[Floats]]:
    """The recordings, labelled with their language keys, and their samples."""
    rows = list(read_corpus(manifest).recordings)
    keys = resolve_labels(str(row.label) for row in rows)
    waves = []
    for row in rows:
        (wave,) = load_clips([Clip(row.path, (Span(row.path),))])
        if isinstance(wave, AudioError):
            sys.exit(f"{row.path}: {wave}")
        waves.append(wave)
    return [row._replace(label=keys[str(row.label)].key) for row in rows], waves


def word_vectors(encoder: Encoder, rows: list[Recording], waves: list[Floats]) -> Floats:
    """Each language's mean vector as a word list, in the order of the keys."""
    by_language = map_reduce(range(len(rows)), lambda n: str(rows[n].label), waves.__getitem__)
    means = []
    for language, sentences in sorted(by_language.items()):
        rng = np.random.default_rng(zlib.crc32(f"words of {language}".encode()))
        imitations = []
        for number in range(IMITATIONS):
            chosen = rng.choice(len(sentences), SENTENCES_IN_IMITATION, replace=False)
            imitations.append(imitate([sentences[n] for n in chosen], number % 2 == 1, rng))
        means.append(encoder.embed(imitations).vectors[encoder.info.vector_names[0]].mean(axis=0))
    return np.array(means)


def assemble(
    info: EncoderInfo, rows: list[Recording], waves: list[Floats], embedded: Embedded, words: Floats
) -> Atlas:
    # Numbers in place of Common Voice's own ids keep only which clips share a speaker.
    numbers: dict[object, int] = {}
    return Atlas(
        info,
        source_ids=[source_id(row.path) for row in rows],
        languages=[str(row.label) for row in rows],
        speakers=[f"atlas-{numbers.setdefault((r.label, r.speaker), len(numbers))}" for r in rows],
        durations_s=np.array([len(wave) / SAMPLE_RATE for wave in waves], np.float32),
        vectors=embedded.vectors[info.vector_names[0]],
        probabilities=embedded.probabilities,
        word_vectors=words,
    )


def main(manifest: str, *names: str) -> None:
    rows, waves = read_sentences(Path(manifest))
    for name in names or ENCODERS:
        encoder = load_encoder(name)
        words = word_vectors(encoder, rows, waves)
        write_atlas(assemble(encoder.info, rows, waves, encoder.embed(waves), words))
        print(f"{name}: {len(rows)} clips")


if __name__ == "__main__":
    main(*sys.argv[1:])
