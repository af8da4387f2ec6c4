"""The transcripts of CLAN, Transcriber and EXMARaLDA, as a tier for each speaker.

Each raises ParseError, ValueError or LookupError for a file that is not valid.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from more_itertools import map_reduce

from isophone.base.text import composed
from isophone.ingest.corpora.annotations.transcripts import Interval, Media, Tier, Transcript
from isophone.ingest.tables.text_files import text_lines

# CHAT puts an utterance's times, in milliseconds, between two of this control character.
BULLET = re.compile(r"\x15[^\x15]*?(\d+)_(\d+)-?\x15")

Turn = tuple[str, str | None, str | None, Interval]  # with its tier, speaker and language


def parse_chat(path: Path) -> Transcript:
    lines = re.sub(r"\n\t", " ", "".join(text_lines(path))).splitlines()
    fields = [(key, value.strip()) for key, _, value in (line.partition(":") for line in lines)]
    people = (person.split() for person in dict(fields)["@Participants"].split(","))
    # The role, such as Investigator, tells the interviewer's tier.
    names = {f"*{person[0]}": f"{person[0]} ({person[-1]})" for person in people if person}
    usual, turns = re.split(r"[,\s]", dict(fields).get("@Languages", ""))[0], []
    for key, text in ((key, text) for key, text in fields if key.startswith("*")):
        times = [int(time) / 1000 for pair in BULLET.findall(text) for time in pair]
        start, end = (times[0], times[-1]) if times else (None, None)
        interval = Interval(start, end, composed(BULLET.sub("", text)))
        # An utterance in another language than the first begins with its code, as in [- fra].
        language = code[1] if (code := re.match(r"\[- (\w+)]", text)) else usual
        turns.append((names.get(key, key[1:]), key[1:], language or None, interval))
    return _transcript(turns, dict(fields).get("@Media", "").partition(",")[0])


def parse_transcriber(path: Path) -> Transcript:
    document = ElementTree.parse(path).getroot()
    names = {one.get("id"): one.attrib["name"] for one in document.iter("Speaker")}
    turns = []
    # A turn with no speaker is a pause, and one with several is overlapping talk.
    for turn in (
        turn for turn in document.iter("Turn") if not names or turn.get("speaker") in names
    ):
        name, starts, texts = names.get(turn.get("speaker")), [], []
        for child in turn:
            if child.tag == "Sync":
                starts.append(float(child.attrib["time"]))
                texts.append("")
            if texts:
                texts[-1] += child.tail or ""
        ends = [*starts[1:], float(turn.attrib["endTime"])]
        for start, end, text in zip(starts, ends, texts, strict=False):
            interval = Interval(start, end, " ".join(text.split()))
            turns.append((name or "speech", name, None, interval))
    return _transcript(turns, document.get("audio_filename", ""))


def parse_exmaralda(path: Path) -> Transcript:
    document = ElementTree.parse(path).getroot()
    names = {one.get("id"): one.findtext("abbreviation") for one in document.iter("speaker")}
    times = {one.get("id"): float(t) for one in document.iter("tli") if (t := one.get("time"))}
    turns = (
        (
            name or "speech",
            name,
            None,
            Interval(times.get(e.get("start")), times.get(e.get("end")), e.text or ""),
        )
        for tier in document.iterfind(".//tier[@type='t']")
        for name in [names.get(tier.get("speaker"))]
        for e in tier.iter("event")
    )
    return _transcript(
        turns, next((one.get("url", "") for one in document.iter("referenced-file")), "")
    )


def _transcript(turns: Iterable[Turn], media: str) -> Transcript:
    """Every one of these tiers is a transcription."""
    tiers = map_reduce(turns, lambda turn: turn[:3], lambda turn: turn[3])
    return Transcript(
        [
            Tier(composed(name), own, who and composed(who), language, linguistic_type="utterance")
            for (name, who, language), own in tiers.items()
        ],
        [Media((media if Path(media).suffix else f"{media}.wav",), 0)] if media else [],
    )
