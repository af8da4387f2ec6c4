"""Random command sequences, checked by a plain model of the rules in docs/reference/warehouse.md.

The sequences are seeded. ISOPHONE_SEQUENCES=100 tries more of them.
"""

import os
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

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
from isophone.ingest.options import IngestOptions
from isophone.ingest.pipeline import ingest_audio
from isophone.ingest.spans import source_id

WHOLE, SEGMENTS = None, (0.0, 1.0)  # a stretch is known by its start
LANGUAGES = st.sampled_from(["fin", "ekk"])
SPEAKERS = st.sampled_from(["ann", "bo", None])
FOLDERS = st.sampled_from(["a", "b"])
PICKS = st.integers(0, 5)
CLIPS = """
    select role, spans[1].source_id, spans[1].start_s, language, speaker from raw.clips
    where clip_id in (select clip_id from raw.embeddings)
"""


@dataclass(frozen=True)
class Stored:
    language: str
    speaker: str | None
    file: Path
    lister: Path
    is_bare: bool  # only ever found in a folder


class Model:
    """What the warehouse should hold, by (sound, start)."""

    def __init__(self):
        self.references, self.sets = {}, {}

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
    """A linguist with a manifest and two folders of recordings. Every rule ends in a command."""

    def __init__(self, folder):
        super().__init__()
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
        self.record("a", [WHOLE], "fin", "ann")
        self.record("a", SEGMENTS, "fin", "bo")
        self.record("b", [WHOLE], "ekk", None)
        self.ingest(prune=False, most=None)

    @rule(prune=st.booleans(), most=st.sampled_from([None, 1]))
    def ingest(self, prune, most):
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
        self.warehouse.ingest(self.manifest, prune=prune, max_clips_per_language=most)
        self.model.ingest(self.manifest, listed, prune)

    @rule(index=PICKS, language=LANGUAGES)
    def ingest_a_part(self, index, language):
        folder = self.path(self.pick(self.files, index)).parent
        self.warehouse.ingest(folder, language=language)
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

    def speakers(self):
        return sorted({row.speaker for row in self.model.references.values()} - {None})

    @precondition(lambda self: self.speakers())
    @rule(index=PICKS)
    def remove(self, index):
        speaker = self.pick(self.speakers(), index)
        self.warehouse.remove(speaker=speaker)
        self.model.remove_speaker(speaker)
        n_clips = len({clip[1:3] for clip in self.model.clips()})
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
        built = rows(self.warehouse.path, "select role, language, speaker from clips")
        expected = [(role, *labels) for role, _, _, *labels in self.model.clips()]
        assert sorted(built, key=str) == sorted(expected, key=str)

    @invariant()
    def holds_what_the_model_does(self):
        stored = rows(self.warehouse.path, CLIPS)
        assert sorted(stored, key=str) == sorted(self.model.clips(), key=str)


@pytest.fixture
def begin_fieldwork(embedder, tmp_path_factory, monkeypatch):
    # Only `clips` is compared, and building all the rest would take most of the time.
    invoke = dbtRunner.invoke
    monkeypatch.setattr(
        dbtRunner, "invoke", lambda self, words: invoke(self, [*words, "--select", "+clips"])
    )
    return lambda: Fieldwork(tmp_path_factory.mktemp("fieldwork"))


def test_any_sequence_of_commands_leaves_what_the_rules_say(begin_fieldwork):
    run_state_machine_as_test(
        seed(11)(begin_fieldwork),
        settings=settings(
            max_examples=int(os.environ.get("ISOPHONE_SEQUENCES", 6)),
            stateful_step_count=8,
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
        lambda: work.add("b", SEGMENTS, "ann", "fin"),
        lambda: work.build(),
        lambda: work.remove(1),
        lambda: work.unlist(0, prune=True, most=None),
    ):
        command()
        work.holds_what_the_model_does()
