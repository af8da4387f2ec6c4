"""Invented projects, whose tiers and linguistic types have names that give nothing away."""

import random

import pytest

from isophone.ingest.corpora.annotations.tiers import default_tiers
from isophone.ingest.corpora.annotations.transcripts import Interval, Tier


def tier(name, *intervals, **facts):
    return Tier(name, [Interval(*interval) for interval in intervals], **facts)


def chosen(*tiers):
    """The names, which must not depend on the order of the tiers in the file."""
    forwards, backwards = ({each.name for each in default_tiers(t)} for t in (tiers, tiers[::-1]))
    assert forwards == backwards
    return forwards


class Project:
    """A conversation, annotated in one of the usual ways, with tiers about other things."""

    def __init__(self, seed):
        self.random = draw = random.Random(seed)
        self.is_transcribed, self.has_speakers, self.has_types = (
            draw.random() < 0.7 for _ in range(3)
        )
        people = ["P1", "P2", "P3"][: draw.randint(1, 3)]
        self.turns, self.end = {person: [] for person in people}, 0
        for turn in range(draw.randint(18, 60)):
            start = self.end + draw.uniform(0.1, 2)
            self.end = start + draw.uniform(1, 6)
            self.turns[people[turn % len(people)]].append((start, self.end))

    def words(self, letters):
        count = max(1, round(letters / 6))
        return " ".join("".join(self.random.choices("aeiktmn", k=5)) for _ in range(count))

    def tier(self, kind, intervals, person=None, **facts):
        return tier(
            f"T{self.random.random()}",
            *intervals,
            speaker=person if self.has_speakers else None,
            linguistic_type=kind if self.has_types else "",
            **facts,
        )

    def speech(self):
        def text(seconds):
            return self.words(seconds * self.random.uniform(9, 16)) if self.is_transcribed else ""

        return [
            self.tier("L1", [(start, end, text(end - start)) for start, end in turns], person)
            for person, turns in self.turns.items()
        ]

    def scattered(self, label):
        starts = range(0, int(self.end), 7)
        return [(start, start + self.random.uniform(0.5, 6.5), label()) for start in starts]

    def windows(self):
        step = self.end / 3
        label = self.random.choice([lambda: "", lambda: self.words(25)])
        return self.tier("L2", [(n * step, (n + 1) * step, label()) for n in range(3)])

    def coders_windows(self):
        return self.windows()._replace(speaker="coder")

    def movements(self):
        codes = self.scattered(lambda: self.random.choice(["reach", "hold", "retract"]))
        return self.tier("L3", codes, "P1")

    def vocabulary(self):
        codes = self.scattered(lambda: self.words(20))
        return self.tier("L4", codes, "P1", has_vocabulary=True)

    def sounds_in_pauses(self):
        starts = range(int(self.end) + 1, int(self.end) + 60, 10)
        return self.tier("L5", [(t, t + 8, self.random.choice(["dog", "car"])) for t in starts])


OTHER_TIERS = ["windows", "coders_windows", "movements", "vocabulary", "sounds_in_pauses"]


@pytest.mark.parametrize("others", [[], *([name] for name in OTHER_TIERS), OTHER_TIERS], ids=str)
def test_the_speakers_tiers_are_chosen_and_no_others(others):
    for seed in range(60):
        project = Project(seed)
        speech = project.speech()
        found = chosen(*speech, *(getattr(project, name)() for name in others))
        assert found == {each.name for each in speech}, seed


SAID = [(1, 5, "we went down to the river before it was light"), (7, 10, "and the nets were gone")]


def test_descriptions_of_gestures_are_told_from_speech_by_their_lengths():
    project = Project(1)
    project.is_transcribed = project.has_speakers = True
    speech = project.speech()
    described = project.tier("L1", project.scattered(lambda: project.words(40)), "P1")
    assert chosen(*speech, described) == {each.name for each in speech}


def test_a_speaker_may_have_a_tier_for_each_language_but_not_one_for_each_hand():
    first = tier("a", *SAID, speaker="Ana")
    second = tier("b", (12, 15, "then she asked us in the other language"), speaker="Ana")
    hand = tier("c", (4, 7, "up"), (15, 22, "down"), speaker="Ana")
    assert chosen(first, second, hand) == {"a", "b"}


@pytest.mark.parametrize("speaker", ["Ben", None])
@pytest.mark.parametrize("text", ["", "who took them, do you think"])
def test_a_second_speaker_needs_neither_a_name_nor_a_transcription(speaker, text):
    second = tier("b", (11, 13, text), speaker=speaker)
    assert chosen(tier("a", *SAID, speaker="Ana"), second) == {"a", "b"}


def test_a_listeners_responses_do_not_make_sections_of_a_long_turn():
    responses = [(t, t + 1.2, f"yes {t}") for t in range(5, 55, 10)]
    teller = tier("a", (0, 60, ""), speaker="Ana")
    assert chosen(teller, tier("b", *responses, speaker="Ben")) == {"a", "b"}


def test_speakers_tiers_may_depend_on_a_tier_of_scenes():
    scenes = tier("a", (0, 20, "fishing"))
    ana = tier("b", *SAID, speaker="Ana", parent="a")
    words = tier("c", (1, 2, "we"), (2, 3, "went"), speaker="Ana", parent="b")
    assert chosen(scenes, ana, words) == {"b"}


def test_a_title_loses_to_its_utterances_whatever_it_is_called():
    assert chosen(tier("text", (0, 12, "Nets")), tier("b", *SAID)) == {"b"}


def test_utterances_are_not_sections_of_their_words():
    words = [(1 + n / 2, 1.5 + n / 2, word) for n, word in enumerate(SAID[0][2].split()[:8])]
    assert chosen(tier("a", SAID[0]), tier("b", *words)) == {"a"}
    assert chosen(tier("ipu", (1, 5, "ipu_1")), tier("words", *words)) == {"ipu"}


def test_codes_are_used_when_nothing_else_marks_speech():
    sounding = tier("a", *((t, t + 2, "sounding") for t in range(0, 20, 3)))
    assert chosen(sounding) == {"a"}
    acts = sounding._replace(name="speech act", speaker="Ana")
    assert chosen(acts, tier("b", *SAID, speaker="Ana")) == {"b"}


def test_a_persons_name_says_nothing_about_a_tier():
    assert chosen(tier("Tone", *SAID, speaker="Tone")) == {"Tone"}
    assert not chosen(tier("a", *SAID, speaker="Interviewer"))
