"""Choosing the tiers of a transcript that mark speech, so that none of it counts twice.

Every project names its tiers in its own way, so names are only hints. The rest of the evidence is
in the structure: whose tier it is, what its labels look like, and how it lies over the others.
"""

import re
from collections.abc import Iterable, Sequence
from statistics import StatisticsError, correlation, fmean, median

from isophone.ingest.corpora.annotations.timeline import Span, Timeline, length
from isophone.ingest.corpora.annotations.transcripts import Interval, Tier
from isophone.ingest.corpora.files import words_of
from isophone.ingest.languages.labels import resolve_label

# Words in the name of a tier or of its linguistic type.
NOT_SPEECH = {
    *("note", "notes", "nt", "comment", "comments", "remarks", "noise", "noises", "events"),
    *("gesture", "gestures", "gaze", "topic", "topics", "section", "sections", "episode"),
    *("prompt", "prompts", "metadata"),
    *("phone", "phones", "phoneme", "phonemes", "mau", "vowel", "vowels", "vot", "tone", "tones"),
}
# The lines of an interlinear text that only gloss or translate another, as in Toolbox and DoReCo.
INTERLINEAR = {
    *("ft", "fte", "ftn", "translation", "lit", "gl", "gls", "ge", "gloss", "mb", "ps", "pos"),
    *("ph", "algn", "refind", "isnref", "zero"),
}
SPEAKER = re.compile(
    r"(speaker|spk|participant|talker|consultant|informant|sp|s|p)[\W_]*(\d+|[a-z])", re.I
)
TRANSCRIPTION = {
    *("utterance", "utterances", "utt", "sentence", "sentences", "phrase", "phrases", "ipu"),
    *("transcription", "transcript", "text", "tx", "txt", "ref", "speech", "ort", "orthography"),
    *("word", "words"),
}
# Whoever asks the questions usually does so in another language.
INTERVIEWER = {
    *("interviewer", "researcher", "linguist", "elicitor", "investigator", "experimenter"),
    *("fieldworker", "observer", "inv", "int", "ivr", "exp", "interviewerin", "enquêteur"),
    *("enquêtrice", "entrevistador", "entrevistadora", "intervistatore"),
}
PAUSE = re.compile(
    r"sil|sp|spn|silent|silence|pause|\W*|<p:?>|[<\[{(](sil|sp|unk|noise|laugh\w*|cough|pause)[>\]})]",
    re.I,
)
# What a tier marks, by the length of its typical interval: sounds, words, utterances or sections.
SHORTEST_WORD_S, SHORTEST_UTTERANCE_S, LONGEST_UTTERANCE_S = 0.15, 1, 30
# Speech written out takes 10 to 20 bytes of UTF-8 a second, or more in some scripts.
LEAST_TEXT_RATE = 4
MOST_CODES = 30


def speech_intervals(tier: Tier, empty_is_speech: bool) -> list[Interval]:
    return [
        interval
        for interval in tier.intervals
        if (not PAUSE.fullmatch(interval.text) if interval.text else empty_is_speech)
    ]


def default_tiers(tiers: Sequence[Tier]) -> list[Tier]:
    """The likeliest tier of speech, and each other that adds speech to it.

    Where speakers overlap, the time goes to the tier that is earlier in the result.
    """
    candidates = [Candidate(tier, tiers) for tier in tiers if _may_be_speech(tier, tiers)]
    candidates = [each for each in candidates if not _marks_sections(each, candidates)]
    chosen: list[Candidate] = []
    for candidate in sorted(candidates, key=Candidate.rank, reverse=True):
        if not chosen or _adds_speech(candidate, chosen):
            chosen.append(candidate)
    chosen.sort(key=lambda each: (not each.is_named, -each.mean_s, candidates.index(each)))
    return [each.tier for each in chosen]


def is_interviewers(tier: Tier) -> bool:
    return bool(INTERVIEWER & _words(f"{tier.name} {tier.speaker}"))


def with_speakers(chosen: Sequence[Tier]) -> list[Tier]:
    """Praat has no participants, so people name a tier for each speaker."""

    def is_a_person(tier: Tier) -> bool:
        is_kind = (TRANSCRIPTION | INTERLINEAR | {"tier", "default"}) & _words(tier.name)
        is_language = resolve_label(tier.name).is_known and len(tier.name) > 4
        return bool(SPEAKER.fullmatch(tier.name)) or (
            len(chosen) > 1 and not (is_kind or is_language)
        )

    return [
        one._replace(speaker=one.speaker or (one.name if is_a_person(one) else None))
        for one in chosen
    ]


class Candidate:
    """A tier, with the signs of whether it marks speech."""

    def __init__(self, tier: Tier, tiers: Sequence[Tier]) -> None:
        self.tier, self.speaker = tier, tier.speaker
        intervals = timed(tier)
        self.spans = [span for span, _ in intervals]
        self.timeline = Timeline(self.spans)
        self.mean_s = fmean(map(length, self.spans))
        self.typical_s = median(map(length, self.spans))
        name = name_words(tier.name, tier.speaker)
        self.is_named = bool(TRANSCRIPTION & name)
        self.has_dependants = any(other.parent == tier.name and other.intervals for other in tiers)

        labelled = [(length(span), text) for span, text in intervals if text]
        seconds, texts = [each[0] for each in labelled], [each[1] for each in labelled]
        sizes = [len(text.encode()) for text in texts]
        self.words = {word for text in texts for word in words_of(text)}
        self.text_rate = sum(sizes) / sum(seconds) if texts else 0
        # A tier called just `words` or `sentence` may repeat itself; `speech act` holds codes.
        is_plainly_named = self.is_named and name <= TRANSCRIPTION
        self.is_coded = tier.has_vocabulary or (_are_codes(texts) and not is_plainly_named)
        self.is_written_out = self.text_rate >= LEAST_TEXT_RATE and not self.is_coded
        self.text_follows_length = self.is_written_out and _are_correlated(seconds, sizes)

    @property
    def evidence(self) -> int:
        """Points for each sign of speech. Three is a strong sign, and one a weak sign."""
        tier = self.tier
        # Words that are named as such get no more for their text than the utterances over them.
        is_named_words = self.is_named and self.typical_s < SHORTEST_UTTERANCE_S
        strong = [self.is_named, bool(self.speaker), self.is_written_out and not is_named_words]
        weak = [
            self.has_dependants,
            tier.name == self.speaker,
            bool(TRANSCRIPTION & _words(tier.linguistic_type)),
        ]
        return 3 * sum(strong) + sum(weak) - 2 * self.is_coded - 2 * tier.has_vocabulary

    def rank(self) -> tuple[float, ...]:
        """Of two tiers that are equally likely, the one with the longer pieces is better."""
        if self.is_named:
            return self.evidence, 2, self.mean_s
        if self.is_written_out:
            return self.evidence, 1, self.text_follows_length, self.mean_s
        return self.evidence, 0, self.text_rate, self.mean_s

    def has_other_speaker_than(self, other: "Candidate") -> bool:
        return bool(self.speaker and other.speaker and self.speaker != other.speaker)


def _may_be_speech(tier: Tier, tiers: Sequence[Tier]) -> bool:
    lengths = [length(span) for span, _ in timed(tier)]
    if not lengths or _describes_its_parent(tier, tiers):
        return False
    words = name_words(tier.name, tier.speaker)
    # A translation with nothing else under it is still the only mark of where the speech is.
    is_gloss = INTERLINEAR & words and any(
        other.speaker == tier.speaker
        and TRANSCRIPTION & name_words(other.name, other.speaker)
        and not INTERLINEAR & name_words(other.name, other.speaker)
        and timed(other)
        for other in tiers
    )
    if NOT_SPEECH & words or is_gloss or is_interviewers(tier):
        return False
    if TRANSCRIPTION & words:
        return True
    kind = _words(tier.linguistic_type)
    is_other_kind = NOT_SPEECH & kind and not TRANSCRIPTION & kind
    return not is_other_kind and median(lengths) >= SHORTEST_WORD_S


def _describes_its_parent(tier: Tier, tiers: Sequence[Tier]) -> bool:
    """Whether a tier only annotates its parent, as most dependent tiers do.

    The exception is a speaker's tier, with its own times, under a tier of scenes or tasks.
    """
    parent = next((other for other in tiers if other.name == tier.parent), None)
    return parent is not None and not (tier.has_own_times and tier.speaker and not parent.speaker)


def _marks_sections(outer: Candidate, candidates: Sequence[Candidate]) -> bool:
    """Whether a tier's intervals are scenes or sampling windows, each with several utterances."""
    inner = [
        each
        for each in candidates
        if each is not outer
        and not (each.is_coded and not each.has_dependants)
        and outer.timeline.covers(each.timeline) >= 0.8
        and not _may_transcribe(outer, each)
    ]
    if _count(inner) < 2 * len(outer.spans):
        return False
    is_long = outer.typical_s > LONGEST_UTTERANCE_S
    utterances = [each for each in inner if is_long or each.typical_s >= SHORTEST_UTTERANCE_S]
    # A listener's responses also lie within a speaker's turns, but do not fill them.
    is_filled = _timeline(utterances).covers(outer.timeline) >= 0.5
    return (is_filled and _count(utterances) >= 3 * len(outer.spans)) or any(
        is_filled
        if each.has_other_speaker_than(outer)
        else each.evidence >= outer.evidence and len(each.spans) > len(outer.spans)
        for each in utterances
    )


def _may_transcribe(outer: Candidate, inner: Candidate) -> bool:
    """A title or summary has much less text than the speech under it, and is nobody's."""
    if inner.words and inner.words <= outer.words:
        return True
    is_nobodys = bool(inner.speaker and not outer.speaker and not outer.is_named)
    return outer.is_written_out and outer.text_rate >= inner.text_rate / 2 and not is_nobodys


def _adds_speech(new: Candidate, chosen: Sequence[Candidate]) -> bool:
    same_voice = [each for each in chosen if not new.has_other_speaker_than(each)]
    if _timeline(same_voice).overlap(new.timeline) >= 0.5:
        return False
    if own := [each for each in chosen if new.speaker and each.speaker == new.speaker]:
        # A speaker may have a tier for each language, but does not say two things at once.
        is_apart = _timeline(own).overlap(new.timeline) < 0.1
        return is_apart and any(_is_labelled_like(new, each) for each in own)
    if new.speaker:
        # A participant who hardly speaks may have little text, or codes such as `xxx`.
        takes_turns = _timeline(chosen).covers(new.timeline) < 0.5
        is_alike = any(new.tier.linguistic_type == each.tier.linguistic_type for each in chosen)
        return new.is_written_out or is_alike or (takes_turns and not new.is_coded)
    return any(_is_labelled_like(new, each) for each in chosen)


def _is_labelled_like(new: Candidate, speech: Candidate) -> bool:
    if new.is_named and not new.is_coded:
        return True
    if new.is_coded and not speech.is_coded:
        return False
    if new.tier.linguistic_type != speech.tier.linguistic_type:
        return new.text_follows_length or (new.has_dependants and speech.has_dependants)
    # With no labels at all, it is speech that has not been transcribed yet.
    return new.is_written_out or not new.text_rate or not speech.is_written_out


def _are_codes(texts: Sequence[str]) -> bool:
    """A few short labels, used over and over."""
    labels = set(texts)
    is_repetitive = len(texts) >= 4 and len(labels) <= min(len(texts) / 2, MOST_CODES)
    return is_repetitive and median(len(label.split()) for label in labels) <= 3


def _are_correlated(seconds: Sequence[float], sizes: Sequence[int]) -> bool:
    """A longer utterance has a longer transcription. A description's length is its own."""
    try:
        is_telling = len(sizes) >= 5 and median(seconds) >= SHORTEST_UTTERANCE_S
        return is_telling and correlation(seconds, sizes) >= 0.6
    except StatisticsError:  # all of one length
        return False


def _count(candidates: Iterable[Candidate]) -> int:
    return sum(len(each.spans) for each in candidates)


def _timeline(candidates: Iterable[Candidate]) -> Timeline:
    return Timeline(span for each in candidates for span in each.spans)


def timed(tier: Tier) -> list[tuple[Span, str]]:
    return [
        ((start, end), text)
        for start, end, text in tier.intervals
        if start is not None and end is not None and start < end
    ]


def name_words(name: str, speaker: str | None) -> set[str]:
    """Without the speaker's own name, which may be Tone."""
    return _words(name) - _words(speaker or "")


def _words(name: str) -> set[str]:
    """Also those of `rightHandGesture`."""
    return set(words_of(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)))
