"""A warehouse of reference audio, in which a mixed set and two others have been placed."""

import pickle
import shutil

import pytest
from sounds import SpectrumEmbedder, noise_as_speech, write_manifest, write_voice

from isophone import Warehouse

PITCHES = {"fin": 300, "ekk": 520, "deu": 1500, "tha": 2600}


def place_and_build(db):
    folder, embedder = db.parent / "field", SpectrumEmbedder()
    warehouse, lines = Warehouse(db), []
    for seed, (language, pitch) in enumerate(PITCHES.items()):
        write_voice(folder / "corpus" / language, pitch, 24, seed)
        # The first speaker of each language made half of its clips.
        lines += [
            f"{language}/{n}.wav,{language},{language}-ana {max(n - 11, 0)},{language} text {n}"
            for n in range(24)
        ]
    write_voice(folder / "corpus/wrong", 1500, 1, 20)
    lines.append("wrong/0.wav,fin,fin-bo,x")
    write_manifest(folder / "corpus/manifest.csv", lines, "path,language,speaker,sentence")
    write_voice(folder / "clean", 340, 12, 10)
    shutil.copytree(folder / "clean", folder / "mixed")
    write_voice(folder / "mixed/x", 2600, 3, 11)
    with pytest.MonkeyPatch.context() as patch, noise_as_speech():
        patch.setattr("isophone.ingest.steps.embedding.open_embedder", embedder.open)
        warehouse.ingest(folder / "corpus")
        results = {
            name: warehouse.place(path, language=name)
            for name, path in (
                ("mixed", folder / "mixed"),
                ("clean", folder / "clean"),
                ("deu", write_voice(folder / "far", 1400, 12, 12)),
            )
        }
    warehouse.build(n_permutations=19, n_resamples=10)
    (folder / "results.pickle").write_bytes(pickle.dumps(results))
