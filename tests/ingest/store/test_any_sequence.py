"""Random command sequences, checked by a plain model of the rules in docs/reference/warehouse.md.

The sequences are seeded. benchmarks/command_sequences.py tries many more of them.
"""

import os
import re
import shutil
from dataclasses import dataclass, replace
from itertools import combinations, count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from dbt.cli.main import dbtRunner
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from queries import rows, value
from sounds import chord, write_manifest, write_wav

from isophone import Warehouse
from isophone.ingest.atlases.file import CLIP_COLUMNS, Atlas, read_atlas, write_atlas
from isophone.ingest.options import IngestOptions
from isophone.ingest.pipeline import ingest_audio
from isophone.ingest.spans import source_id

WHOLE, SEGMENTS = None, (0.0, 1.0)  # a stretch is known by its start
LANGUAGES = st.sampled_from(["fin", "ekk"])
FOLDERS = st.sampled_from(["a", "b"])
PICKS = st.integers(0, 5)
# A short name could turn up by chance among the bytes of vectors.
ANN, BO = "Annikki Aho", "Boris Berg"
SPEAKERS = st.sampled_from([ANN, BO, None])
CLIPS = """
    select role, spans[1].source_id, spans[1].start_s, language, speaker, layout = 'atlas'
    from raw.clips inner join raw.corpora using (role, corpus)
    where clip_id in (select clip_id from raw.embeddings)
"""
ATLASES = """
    select corpus, is_for_placing, list((spans[1].source_id, spans[1].start_s))
    from raw.recordings
    inner join raw.corpora using (role, corpus)
    inner join raw.stated_clips on clip_id = recording_id
    where layout = 'atlas' group by all
"""
MEASURES = (
    "select measure, list_sort(list_distinct([one.label for one in entries])) from raw.measures"
)


@dataclass(frozen=True)
class Stored:
    language: str
    speaker: str | None
    file: Path
    lister: Path
    is_bare: bool  # only ever found in a folder


@dataclass
class StoredAtlas:
    file: Path
    voices: dict  # each (sound, start)'s pseudonym
    place_only: bool


class Model:
    """What the warehouse should hold, by (sound, start)."""

    def __init__(self):
        self.references, self.sets, self.atlases, self.measures = {}, {}, {}, {}

    def ingest(self, lister, listed, prune=False):
        """`listed` has a `Stored` for each (sound, start) that the command names."""
        old = self.references
        sounds = {row.file: sound for (sound, _), row in listed.items()}
        self.references = {
            key: row
            for key, row in old.items()
            if sounds.get(row.file, key[0]) == key[0] and not (prune and row.lister == lister)
        }
        by_place = {(row.file, key[1]): row for key, row in old.items() if key not in listed}
        for key, row in listed.items():
            before = old.get(key) or by_place.get((row.file, key[1]))
            if before and not (prune and before.lister == lister):
                says_less = bool(before.speaker and not row.speaker) or row.is_bare > before.is_bare
                row = replace(
                    row,
                    speaker=row.speaker or before.speaker,
                    is_bare=row.is_bare and before.is_bare,
                    lister=before.lister if says_less and before.file == row.file else lister,
                )
            self.references[key] = row

    def remove_speaker(self, speaker):
        theirs = {key for key, row in self.references.items() if row.speaker == speaker}
        sounds = {sound for sound, _ in theirs}
        for key, row in list(self.references.items()):
            if key in theirs or (key[0] in sounds and key[1] is WHOLE and not row.speaker):
                del self.references[key]
        self.sets = {name: held - sounds for name, held in self.sets.items()}
        for atlas in self.atlases.values():
            pseudonyms = {atlas.voices.get(key) for key in theirs} - {None}
            atlas.voices = {
                (sound, start): voice
                for (sound, start), voice in atlas.voices.items()
                if voice not in pseudonyms
                and not {(sound, start), (sound, WHOLE)} & theirs
                and not (start is WHOLE and sound in sounds)
            }
        self.atlases = {name: atlas for name, atlas in self.atlases.items() if atlas.voices}
        self.measures = {name: labels - {speaker} for name, labels in self.measures.items()}

    def atlas_clips(self):
        return {key for atlas in self.atlases.values() for key in atlas.voices}

    def clips(self):
        segmented = {sound for sound, start in self.references if start is not WHOLE}
        return {
            ("reference", *key, row.language, row.speaker)
            for key, row in self.references.items()
            if not (row.is_bare and key[0] in segmented)
        } | {
            ("query", sound, WHOLE, name, None)
            for name, held in self.sets.items()
            for sound in held
        }


class Fieldwork(RuleBasedStateMachine):
    """A linguist with a manifest, two folders of recordings, and colleagues who send atlases."""

    def __init__(self, folder, encoder):
        super().__init__()
        self.folder, self.encoder = folder, encoder
        self.root, self.warehouse = folder / "corpus", Warehouse(folder / "study.duckdb")
        self.model, self.numbers, self.is_built = Model(), count(), False
        self.files, self.lines = {}, {}  # a file's place by its number; labels by (number, start)

    @property
    def manifest(self):
        return self.root / "manifest.csv"

    def path(self, number):
        return self.root / self.files[number]

    def pick(self, choices, index):
        return list(choices)[index % len(choices)]

    def record(self, folder, stretches, language, speaker):
        number = next(self.numbers)
        self.files[number] = f"{folder}/{number}.wav"
        write_wav(self.path(number), chord(number))
        self.lines |= {(number, start): (language, speaker) for start in stretches}

    @initialize()
    def begin(self):
        self.record("a", [WHOLE], "fin", ANN)
        self.record("a", SEGMENTS, "fin", BO)
        self.record("b", [WHOLE], "ekk", None)
        self.ingest(prune=False, most=None)

    @rule(prune=st.booleans(), most=st.sampled_from([None, 1]), by_folder=st.booleans())
    def ingest(self, prune, most, by_folder=False):
        text = [
            f"{self.files[number]},{language},{speaker or ''},"
            + ("," if start is WHOLE else f"{start},{start + 1}")
            for (number, start), (language, speaker) in self.lines.items()
        ]
        write_manifest(self.manifest, text, "path,language,speaker,start,end")
        listed = {
            (source_id(self.path(n)), start): Stored(*labels, self.path(n), self.manifest, False)
            for (n, start), labels in self.lines.items()
        }
        # A sample may or may not draw a row that is new, so it is tried when none is.
        is_stored = all(
            key in self.model.references and self.model.references[key].file == row.file
            for key, row in listed.items()
        )
        most = most if is_stored else None
        path = self.root if by_folder else self.manifest
        # Ten segments of a second would be joined as words, which the model does not do.
        self.warehouse.ingest(path, prune=prune, max_clips_per_language=most, join_words=False)
        self.model.ingest(self.manifest, listed, prune)

    @rule(index=PICKS, language=LANGUAGES)
    def ingest_a_part(self, index, language):
        folder = self.path(self.pick(self.files, index)).parent
        self.warehouse.ingest(folder, language=language, join_words=False)
        found = {
            (source_id(file), WHOLE): Stored(language, None, file, folder, True)
            for file in folder.iterdir()
        }
        self.model.ingest(folder, found)

    @rule(folder=FOLDERS, parts=st.sampled_from([[WHOLE], SEGMENTS]), who=SPEAKERS, say=LANGUAGES)
    def add(self, folder, parts, who, say):
        self.record(folder, parts, say, who)
        self.ingest(prune=False, most=None)

    @rule(index=PICKS, language=LANGUAGES, speaker=SPEAKERS, most=st.sampled_from([None, 1]))
    def relabel(self, index, language, speaker, most):
        self.lines[self.pick(self.lines, index)] = (language, speaker)
        self.ingest(prune=False, most=most)

    @precondition(lambda self: len(self.lines) > 1)
    @rule(index=PICKS, prune=st.booleans(), most=st.sampled_from([None, 1]))
    def unlist(self, index, prune, most):
        del self.lines[self.pick(self.lines, index)]
        self.ingest(prune, most)

    @rule(index=PICKS)
    def edit(self, index):
        write_wav(self.path(self.pick(self.lines, index)[0]), chord(next(self.numbers)))
        self.ingest(prune=False, most=None)

    @rule(index=PICKS, folder=FOLDERS, everything=st.booleans())
    def move(self, index, folder, everything):
        if everything:
            self.root = self.root.rename(self.root.with_name(f"corpus {next(self.numbers)}"))
        else:
            number = self.pick(self.files, index)
            old, self.files[number] = self.path(number), f"{folder}/{next(self.numbers)}.wav"
            old.rename(self.path(number))
        self.ingest(prune=False, most=None)

    @rule(index=PICKS, name=st.sampled_from(["pt-BR", "pt-PT"]))
    def place(self, index, name):
        folder = self.path(self.pick(self.files, index)).parent
        ingest_audio(self.warehouse.path, folder, IngestOptions(language=name), role="query")
        self.model.sets[name] = {source_id(file) for file in folder.iterdir()}

    def ingest_atlas(self, file, place_only, edition_of=None):
        """It must join an atlas of the same clips, or the one that it is an edition of."""
        voices = {
            (clip["spans"][0]["source_id"], clip["spans"][0]["start_s"]): clip["speaker"]
            for clip in read_atlas(file).clips.to_pylist()
        }
        stored = self.model.atlases
        same = {name for name in stored if stored[name].voices.keys() == voices.keys()}
        name = self.warehouse.ingest_atlas(file=file, place_only=place_only).corpus
        assert name in same | {edition_of} if same or edition_of else name not in stored
        stored[name] = StoredAtlas(file, voices, place_only)

    def new_place(self):
        (folder := self.folder / f"lab {next(self.numbers)}").mkdir()
        return folder / "atlas.parquet"

    def write_foreign(self, file, sounds):
        clips = [
            {"clip_id": f"clip {sound}", "language": "hun", "corpus": "tapes", "duration_s": 2}
            | {"preparation": "whole", "spans": [{"source_id": sound}]}
            for sound in sounds
        ]
        vectors = {"bands": np.random.default_rng(0).normal(size=(len(clips), 16))}
        table, guesses = pa.Table.from_pylist(clips, CLIP_COLUMNS), np.ones((len(clips), 3)) / 3
        write_atlas(Atlas(self.encoder, [], table, vectors, guesses), file)

    def new_sounds(self, n):
        return [f"foreign {next(self.numbers)}" for _ in range(n)]

    def atlases_in_place(self):
        """Those whose file has not been saved over, and that have lost no clip."""
        return [
            name
            for name, atlas in self.model.atlases.items()
            if {sound for sound, _ in atlas.voices}
            == {
                spans[0]["source_id"] for spans in read_atlas(atlas.file).clips["spans"].to_pylist()
            }
            and len(atlas.voices) == len(read_atlas(atlas.file).clips)
        ]

    @precondition(lambda self: self.model.references)
    @rule(place_only=st.booleans())
    def share_own_atlas(self, place_only):
        (file,) = self.warehouse.export("atlas", self.new_place(), include_private=True)
        self.ingest_atlas(file, place_only)

    @rule(index=PICKS, saves_over=st.booleans(), place_only=st.booleans())
    def receive_atlas(self, index, saves_over, place_only):
        files = [atlas.file for atlas in self.model.atlases.values()]
        file = self.pick(files, index) if files and saves_over else self.new_place()
        self.write_foreign(file, self.new_sounds(4))
        self.ingest_atlas(file, place_only)

    @precondition(lambda self: self.atlases_in_place())
    @rule(index=PICKS, place_only=st.booleans(), is_revised=st.booleans())
    def move_or_revise_atlas(self, index, place_only, is_revised):
        name = self.pick(self.atlases_in_place(), index)
        atlas = self.model.atlases[name]
        sounds = [sound for sound, _ in atlas.voices]
        if is_revised and all(sound.startswith("foreign") for sound in sounds):
            self.write_foreign(atlas.file, sounds[1:] + self.new_sounds(1))
            self.ingest_atlas(atlas.file, place_only, edition_of=name)
        else:
            self.ingest_atlas(Path(shutil.copy(atlas.file, self.new_place())), place_only)

    @precondition(lambda self: self.model.atlases)
    @rule(index=PICKS)
    def remove_atlas(self, index):
        self.warehouse.remove(corpus=(name := self.pick(self.model.atlases, index)))
        del self.model.atlases[name]

    @precondition(lambda self: self.speakers())
    @rule(is_typology=st.booleans())
    def ingest_measure(self, is_typology):
        name, labels = f"private trait {next(self.numbers)}", [*self.speakers(), "deu", "tha"]
        file = self.folder / "measure.csv"
        if is_typology:
            lines = [f"{label},{name} of {label}" for label in labels]
            self.warehouse.ingest_typology(write_manifest(file, lines, "who,trait"), name)
        else:
            lines = [f"{a},{b},1" for a, b in combinations(labels, 2)]
            self.warehouse.ingest_distances(write_manifest(file, lines, "a,b,distance"), name)
        self.model.measures[name] = set(labels)

    @precondition(lambda self: self.model.measures)
    @rule(index=PICKS)
    def remove_measure(self, index):
        self.warehouse.remove_measure(name := self.pick(self.model.measures, index))
        del self.model.measures[name]
        assert not re.search(rf"{name}\b".encode(), self.warehouse.path.read_bytes())

    def speakers(self):
        return sorted({row.speaker for row in self.model.references.values()} - {None})

    @precondition(lambda self: self.speakers())
    @rule(index=PICKS)
    def remove(self, index):
        speaker = self.pick(self.speakers(), index)
        self.warehouse.remove(speaker=speaker)
        self.model.remove_speaker(speaker)
        assert speaker.encode() not in self.warehouse.path.read_bytes()
        n_clips = len({clip[1:3] for clip in self.model.clips()} | self.heard_in_atlases())
        assert value(self.warehouse.path, "select count(*) from raw.embeddings") == n_clips
        if self.is_built:
            self.check_marts()

    @precondition(lambda self: not self.is_built and self.model.references)
    @rule()
    def build(self):
        self.warehouse.build(min_clips=2)
        self.is_built = True
        self.check_marts()

    def check_marts(self):
        own = "select role, language, speaker from clips where corpus not like 'atlas%'"
        built = rows(self.warehouse.path, own)
        expected = [(role, *labels) for role, _, _, *labels in self.model.clips()]
        assert sorted(built, key=str) == sorted(expected, key=str)

    def heard_in_atlases(self):
        """An atlas's clips yield to the user's own clips of the same file."""
        own = {sound for sound, _ in self.model.references}
        return {key for key in self.model.atlas_clips() if key[0] not in own}

    @invariant()
    def holds_what_the_model_does(self):
        db = self.warehouse.path
        stored = rows(db, CLIPS)
        own = [clip[:-1] for clip in stored if not clip[-1]]
        assert sorted(own, key=str) == sorted(self.model.clips(), key=str)
        in_atlases = [clip[1:3] for clip in stored if clip[-1]]
        assert sorted(in_atlases, key=str) == sorted(self.heard_in_atlases(), key=str)
        assert {name: (flag, set(keys)) for name, flag, keys in rows(db, ATLASES)} == {
            name: (atlas.place_only, set(atlas.voices))
            for name, atlas in self.model.atlases.items()
        }
        assert {name: set(labels) for name, labels in rows(db, MEASURES)} == self.model.measures


@pytest.fixture
def begin_fieldwork(embedder, tmp_path_factory, monkeypatch):
    # Only `clips` is compared, and building all the rest would take most of the time.
    invoke = dbtRunner.invoke
    monkeypatch.setattr(
        dbtRunner, "invoke", lambda self, words: invoke(self, [*words, "--select", "+clips"])
    )
    return lambda: Fieldwork(tmp_path_factory.mktemp("fieldwork"), embedder.info)


def test_any_sequence_of_commands_leaves_what_the_rules_say(begin_fieldwork):
    run_state_machine_as_test(
        seed(11)(begin_fieldwork),
        settings=settings(
            max_examples=int(os.environ.get("ISOPHONE_SEQUENCES", 6)),
            stateful_step_count=int(os.environ.get("ISOPHONE_STEPS", 8)),
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_one_sequence_with_every_command(begin_fieldwork):
    """Hypothesis leaves some rules out of each sequence, and a few sequences may miss one."""
    work = begin_fieldwork()
    for command in (
        lambda: work.begin(),
        lambda: work.ingest_a_part(0, "ekk"),
        lambda: work.place(0, "pt-BR"),
        lambda: work.place(2, "pt-PT"),
        lambda: work.relabel(1, "ekk", None, most=1),
        lambda: work.move(0, "b", everything=False),
        lambda: work.unlist(2, prune=False, most=1),
        lambda: work.move(0, "a", everything=True),
        lambda: work.edit(0),
        lambda: work.add("b", SEGMENTS, ANN, "fin"),
        lambda: work.share_own_atlas(place_only=False),
        lambda: work.receive_atlas(0, saves_over=False, place_only=True),
        lambda: work.move_or_revise_atlas(1, place_only=True, is_revised=True),
        lambda: work.move_or_revise_atlas(1, place_only=False, is_revised=False),
        lambda: work.receive_atlas(0, saves_over=True, place_only=True),
        lambda: work.ingest_measure(is_typology=True),
        lambda: work.ingest_measure(is_typology=False),
        lambda: work.remove_measure(0),
        lambda: work.remove_atlas(1),
        lambda: work.ingest(prune=False, most=None, by_folder=True),
        lambda: work.build(),
        lambda: work.remove(1),
        lambda: work.unlist(0, prune=True, most=None),
    ):
        command()
        work.holds_what_the_model_does()
