"""Rebuild the built-in atlases from the manifests of their corpora.

    python scripts/atlas/build_atlas.py SPEECH_FOLDER WAREHOUSE [ENCODER...]

SPEECH_FOLDER has a folder for each corpus below, with a `manifest.csv`. WAREHOUSE is a working
file, which lets an interrupted run carry on. Run this after any change to the preparation of audio
or to an encoder's fingerprint, and then calibrate.py, which learns from the spoilt copies that this
leaves in scripts/atlas/data. The default encoder takes ten minutes on two cores.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from altered_speech import IMITATIONS, Loader, poor_recordings, word_list
from more_itertools import map_reduce

from isophone import Warehouse
from isophone.ingest.arrays import Floats
from isophone.ingest.atlases.built_in import atlas_file
from isophone.ingest.atlases.file import Atlas, Credit, write_atlas
from isophone.ingest.audio.decoding import AudioError
from isophone.ingest.audio.waves import load_clips
from isophone.ingest.encoders import load_encoder
from isophone.ingest.encoders.interface import Encoder
from isophone.ingest.spans import Clip, Span
from isophone.ingest.store.atlases import stored_atlas
from isophone.ingest.store.connection import reading

CREDITS = [
    Credit(
        corpus="apics",
        licence="CC-BY-4.0",
        citation="Michaelis, Maurer, Haspelmath & Huber (eds.). 2013. Atlas of Pidgin and Creole "
        "Language Structures Online, and the author of each survey chapter",
    ),
    Credit(
        corpus="common_voice",
        licence="CC0-1.0",
        citation="Common Voice 6.1, by Mozilla and the Common Voice contributors. Ardila et al. "
        "2020. Common Voice: A massively-multilingual speech corpus. LREC 2020",
    ),
    Credit(
        corpus="fleurs",
        licence="CC-BY-4.0",
        citation="FLEURS, by Google. Conneau et al. 2022. FLEURS: Few-shot learning evaluation of "
        "universal representations of speech. arXiv 2205.12446",
    ),
    Credit(
        corpus="multi_cast",
        licence="CC-BY-4.0",
        citation="Haig & Schnell (eds.). Multi-CAST: Multilingual corpus of annotated spoken "
        "texts, and the author of each corpus",
    ),
    Credit(
        corpus="sarawak_malay",
        licence="CC-BY-4.0",
        citation="Rahim, Juan & Mohamad. 2023. Conversations in Sarawak Malay",
    ),
    Credit(
        corpus="more",
        licence="CC-BY-3.0, CC-BY-4.0 and MIT",
        citation="Masaaba: African Storybook Project, read by Stella Maris Namae (CC BY 3.0). "
        "Gronings: Bartelds et al. 2023 (CC BY 4.0). Nigerian Pidgin: Blessing Bassey 2020 (MIT). "
        "Kichwa: Radialistas Apasionadas y Apasionados, in Killkan by Taguchi et al. (CC BY 4.0)",
    ),
]
SPOILT = Path(__file__).parent / "data"


class Plan(NamedTuple):
    vectors: tuple[str, ...]
    most_recordings: int | None  # of a language in one corpus
    credits: list[Credit] = CREDITS[:5]


PLANS = {
    # Studies made with whisper-base rest on its first vector, and keep to it.
    "whisper-base": Plan(("decoder",), None),
    "whisper-small": Plan(("decoder", "encoder"), 20),
    "whisper-small-fast": Plan(("decoder", "encoder"), None, CREDITS),
}


def embed_corpora(speech: Path, db: Path, name: str, plan: Plan) -> Atlas:
    for corpus in (credit.corpus for credit in plan.credits):
        summary = Warehouse(db).ingest(
            speech / corpus / "manifest.csv",
            encoder=name,
            name=corpus,
            max_clips_per_language=plan.most_recordings,
        )
        print(summary)
    with reading(db) as con:
        atlas = stored_atlas(con, name)
    vectors = {name: atlas.vectors[name] for name in plan.vectors}
    return replace(atlas, credits=plan.credits, vectors=vectors)


def audio_loader(db: Path, atlas: Atlas) -> Loader:
    with reading(db) as con:
        paths = dict(con.execute("select source_id, path from raw.recordings").fetchall())
    spans = {clip["clip_id"]: clip["spans"] for clip in atlas.clips.to_pylist()}

    def load(clip_id: str) -> Floats:
        local = tuple(
            Span(paths[span["source_id"]], span["start_s"], span["end_s"], span["channel"])
            for span in spans[clip_id]
        )
        (wave,) = load_clips([Clip(clip_id, local)])
        if isinstance(wave, AudioError):
            raise wave
        return wave

    return load


def spoilt_copies(atlas: Atlas, encoder: Encoder, load: Loader) -> pa.Table:
    """A row for each poor recording, `of` a clip, and for each word list, `of` a language."""
    ids, languages, seconds = (
        atlas.clips[column].to_pylist() for column in ("clip_id", "language", "duration_s")
    )
    clips_of = map_reduce(zip(languages, ids, strict=True), lambda one: one[0], lambda one: one[1])
    poor = poor_recordings(dict(zip(ids, seconds, strict=True)), load)
    copies = [("microphone", clip, wave) for clip, wave in poor]
    copies += [
        ("words", key, word_list(key, own, load, n))
        for key, own in sorted(clips_of.items())
        for n in range(IMITATIONS)
    ]
    kinds, sources, waves = zip(*copies, strict=True)
    vectors = encoder.embed(waves).vectors
    columns = {name: list(vectors[name].astype(np.float16)) for name in atlas.vectors}
    return pa.table({"kind": kinds, "of": sources, **columns})


def main(speech: str, db: str, *names: str) -> None:
    for name in names or PLANS:
        atlas = embed_corpora(Path(speech), Path(db), name, PLANS[name])
        # Half precision halves the size, and moves no distance in its third decimal.
        write_atlas(atlas, atlas_file(name), np.float16)
        copies = spoilt_copies(atlas, load_encoder(name), audio_loader(Path(db), atlas))
        pq.write_table(copies, SPOILT / f"{name}.parquet", compression="zstd", use_dictionary=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
