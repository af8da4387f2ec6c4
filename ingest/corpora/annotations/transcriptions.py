"""Finding what was said in each utterance. The tier that times it may hold only its number."""

import re
from collections.abc import Sequence

from isophone.ingest.corpora.annotations.tiers import Candidate, name_words, timed
from isophone.ingest.corpora.annotations.transcripts import Tier, Times

# Words in the name of a tier.
WRITTEN_FORM = {"tx", "txt", "text", "transcription", "transcript", "ort", "orth", "orthography"}
WRITTEN_FORM |= {"utterance", "utterances", "utt", "sentence", "sentences"}
OTHER_TEXT = {"ref", "reference", "id", "segnum", "number", "note", "notes", "nt", "comment"}
OTHER_TEXT |= {"ft", "fte", "ftn", "translation", "free", "gl", "gls", "ge", "gloss", "lit"}


def transcription_of(tier: Tier, tiers: Sequence[Tier]) -> dict[Times, str]:
    """By an utterance's times: its own label, or else that of a dependent tier of transcription."""
    family = [tier]
    for parent in family:
        family += [one for one in tiers if one.parent == parent.name and one not in family]
    named = [one for one in family if WRITTEN_FORM & name_words(one.name, one.speaker)]
    spans = {(start, end) for start, end, _ in tier.intervals}
    for source in (one for one in (*named, tier) if _is_written_speech(one, tiers)):
        texts: dict[Times, list[str]] = {}
        for start, end, text in source.intervals:
            if text and (start, end) in spans:
                texts.setdefault((start, end), []).append(text)
        if texts:
            return {times: " ".join(parts) for times, parts in texts.items()}
    return {}


def names_other_text(tier_name: str, speaker: str | None) -> bool:
    return bool(OTHER_TEXT & name_words(tier_name, speaker))


def _is_written_speech(tier: Tier, tiers: Sequence[Tier]) -> bool:
    labels = [interval.text for interval in tier.intervals if interval.text]
    if not labels or not timed(tier) or names_other_text(tier.name, tier.speaker):
        return False
    # Reference numbers, such as 0007_story, differ in nothing but their digits.
    forms = {re.sub(r"\d+", "0", label) for label in labels}
    is_numbering = len(forms) == 1 and len(set(labels)) > 1
    return not is_numbering and not Candidate(tier, tiers).is_coded
