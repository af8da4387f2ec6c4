"""ELAN's .eaf files. Only tiers, times and media links are read, so all else may be absent."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from isophone.base.text import composed
from isophone.ingest.corpora.annotations.transcripts import (
    Interval,
    Media,
    Tier,
    Times,
    Transcript,
    speaker_in,
)
from isophone.ingest.tables.cells import known


def parse(path: Path) -> Transcript:
    """Raises ParseError, ValueError or LookupError for a file that is not valid."""
    document = ElementTree.parse(path).getroot()
    if document.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("it is not an annotation document")
    times = _annotation_times(document)
    with_vocabulary = {
        kind.get("LINGUISTIC_TYPE_ID", "")
        for kind in document.iterfind("LINGUISTIC_TYPE")
        if kind.get("CONTROLLED_VOCABULARY_REF")
    }
    tiers = [_tier(tier, times, with_vocabulary) for tier in document.iterfind("TIER")]
    return Transcript(tiers, _media(document))


def _annotation_times(document: Element) -> dict[str, Times]:
    """By annotation id. A referring annotation has the times of the one that it refers to."""
    slots = {
        slot.get("TIME_SLOT_ID"): int(value) / 1000
        for slot in document.iter("TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    times: dict[str, Times] = {}
    for annotation in document.iter("ALIGNABLE_ANNOTATION"):
        start, end = (slots.get(annotation.get(f"TIME_SLOT_REF{n}")) for n in (1, 2))
        times[annotation.attrib["ANNOTATION_ID"]] = start, end
    parents = {
        annotation.attrib["ANNOTATION_ID"]: annotation.attrib["ANNOTATION_REF"]
        for annotation in document.iter("REF_ANNOTATION")
    }
    while parents:
        chain = [next(reversed(parents))]
        while chain[-1] in parents:
            chain.append(parents.pop(chain[-1]))
        times |= dict.fromkeys(chain, times.get(chain[-1], (None, None)))
    return times


def _tier(tier: Element, times: Mapping[str, Times], with_vocabulary: set[str]) -> Tier:
    name = composed(tier.attrib["TIER_ID"])
    language, kind = tier.get("LANG_REF"), tier.get("LINGUISTIC_TYPE_REF", "")
    intervals = [
        Interval(*times[each.attrib["ANNOTATION_ID"]], composed(each.findtext("*") or ""))
        for each in tier.iterfind("ANNOTATION/*")
    ]
    return Tier(
        name,
        intervals,
        # Some converters give a tier its own name for a participant.
        speaker=(known(tier.get("PARTICIPANT")) or known(speaker_in(name)) or "").rpartition("@")[2]
        or None,
        language=None if language == "und" else language,
        parent=composed(tier.get("PARENT_REF", "")) or None,
        linguistic_type=kind,
        has_vocabulary=kind in with_vocabulary,
        has_own_times=tier.find("ANNOTATION/REF_ANNOTATION") is None,
    )


def _media(document: Element) -> list[Media]:
    media = [
        Media(
            _paths(link.get("RELATIVE_MEDIA_URL"), link.get("MEDIA_URL")),
            int(link.get("TIME_ORIGIN") or 0) / 1000,
        )
        for link in document.iterfind("HEADER/MEDIA_DESCRIPTOR")
    ]
    # Early versions of the format name their one file in the header itself.
    early = _paths(*(header.get("MEDIA_FILE") for header in document.iterfind("HEADER")))
    return media or ([Media(early, 0)] if early else [])


def _paths(*urls: str | None) -> tuple[str, ...]:
    """Both as written and with escapes such as %20 undone: some programs escape, some do not."""
    paths = [re.sub(r"^file:/*(?=/|\.|\w:)", "", url) for url in urls if url]
    return tuple(dict.fromkeys(spelling for path in paths for spelling in (path, unquote(path))))
