"""How far each measure of prosody belongs to a language.

    python benchmarks/prosody_reliability.py DATA_FOLDER

It compares two halves of the Common Voice speakers, Common Voice with FLEURS, and FLEURS with the
same sentences through a different poor recorder for each language.
"""

import sys
from pathlib import Path

import numpy as np
from more_itertools import map_reduce

from isophone.analytics.arrays import Floats
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.atlases.file import PROSODY
from isophone.ingest.audio.prosody import prosody_of
from isophone.ingest.audio.waves import AudioError, load_clips
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.ingest.spans import Clip, Span

sys.path.append(str(Path(__file__).parents[1] / "scripts/atlas"))
from poor_recordings import poor_recorder

SPLITS, SENTENCES = 50, 3


def speaker_means(corpus: str, encoder: str = DEFAULT_ENCODER) -> dict[str, Floats]:
    """For each language, its speakers by the measures."""
    clips = atlas_named(encoder).clips.to_pylist()
    speakers = map_reduce(
        (clip for clip in clips if clip["corpus"] == corpus and clip["syllables_per_s"]),
        lambda clip: (clip["language"], clip["speaker"]),
        lambda clip: [clip[measure] for measure in PROSODY],
        lambda values: np.mean(values, axis=0),
    )
    return map_reduce(speakers, lambda key: key[0], speakers.__getitem__, np.array)


def agreement(pairs: list[list[Floats]]) -> Floats:
    """Each measure's correlation over the languages, between the means of their two samples."""
    means = np.array([[np.nanmean(sample, axis=0) for sample in pair] for pair in pairs])
    means = means[~np.isnan(means).any(axis=(1, 2))]
    return np.array([np.corrcoef(one)[0, 1] for one in means.T])


def split_half(languages: dict[str, Floats]) -> Floats:
    """Stepped up to the whole sample by the Spearman-Brown formula."""
    rng = np.random.default_rng(0)
    splits = (
        [np.array_split(rng.permutation(s), 2) for s in languages.values()] for _ in range(SPLITS)
    )
    r = np.mean(list(map(agreement, splits)), axis=0)
    return 2 * r / (1 + r)


def waves_of(files: list[Path]) -> list[Floats]:
    loaded = load_clips([Clip("", (Span(str(file)),)) for file in files])
    return [wave for wave in loaded if not isinstance(wave, AudioError)]


def through_poor_recorders(fleurs: Path) -> Floats:
    rng, pairs = np.random.default_rng(0), []
    for folder in sorted(filter(Path.is_dir, fleurs.iterdir())):
        clean = waves_of(sorted(folder.iterdir())[:SENTENCES])
        both = clean, list(map(poor_recorder(rng), clean))
        pairs.append([np.array(list(map(prosody_of, waves)), float) for waves in both])
    return agreement(pairs)


def main(data: str) -> None:
    read, other = speaker_means("common_voice"), speaker_means("fleurs")
    earlier = speaker_means("common_voice", "whisper-base")  # this atlas's pitch is by WORLD's DIO
    columns = {
        "with DIO": agreement([[read[key], earlier[key]] for key in read]),
        "times DIO": np.vstack([*read.values()]).mean(0) / np.vstack([*earlier.values()]).mean(0),
        "split-half": split_half(read),
        "other corpus": agreement([[read[key], other[key]] for key in read if key in other]),
        "poor recorder": through_poor_recorders(Path(data, "speech/fleurs")),
    }
    for row, measure in enumerate(PROSODY):
        print(f"{measure:32}", *(f"{title} {r[row]:.2f}" for title, r in columns.items()), sep="  ")


if __name__ == "__main__":
    main(*sys.argv[1:])
