"""The encoders known by name, and what a user's `--encoder` refers to."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from isophone.base.errors import IsophoneError

FAST_WHISPER = DEFAULT_ENCODER = "whisper-small-fast"


class Entry(NamedTuple):
    name: str
    hub_id: str
    size: str  # of the download
    dimensions: int
    licence: str
    languages: int
    note: str
    citation: str


def _whisper(
    variant: str, size: str, width: int, note: str = "", languages: int = 99, licence: str = ""
) -> Entry:
    name = f"whisper-{variant}"
    citation = "Radford et al. 2022, arXiv 2212.04356"
    return Entry(
        name, f"openai/{name}", size, width, licence or "Apache-2.0", languages, note, citation
    )


def _mms(languages: int) -> Entry:
    name = f"mms-lid-{languages}"
    note, citation = "non-commercial use only", "Pratap et al. 2023, arXiv 2305.13516"
    return Entry(
        name, f"facebook/{name}", "3.9 GB", 1024, "CC-BY-NC-4.0", languages, note, citation
    )


_SMALL = _whisper("small", "967 MB", 768)
_VOXLINGUA = "Valk and Alumäe 2021, arXiv 2011.12998"

CATALOGUE = (
    _whisper("tiny", "151 MB", 384, "the fastest"),
    _whisper("base", "290 MB", 512, "a little faster than the default"),
    _SMALL,
    _SMALL._replace(name=FAST_WHISPER, note="the default: short pauses and half the frames"),
    _whisper("medium", "3.1 GB", 1024),
    _whisper("large", "6.2 GB", 1280),
    _whisper("large-v2", "6.2 GB", 1280),
    _whisper("large-v3", "3.1 GB", 1280, languages=100),
    _whisper("large-v3-turbo", "1.6 GB", 1280, languages=100, licence="MIT"),
    Entry(
        name="ecapa",
        hub_id="speechbrain/lang-id-voxlingua107-ecapa",
        size="85 MB",
        dimensions=256,
        licence="Apache-2.0",
        languages=107,
        note="the architecture in Dang et al. 2025",
        citation=_VOXLINGUA,
    ),
    Entry(
        name="epaca-tdnn",
        hub_id="TalTechNLP/voxlingua107-epaca-tdnn",
        size="85 MB",
        dimensions=256,
        licence="Apache-2.0",
        languages=107,
        note="older ECAPA; its class vectors rank languages with no reference audio",
        citation=_VOXLINGUA,
    ),
    Entry(
        name="xls-r",
        hub_id="TalTechNLP/voxlingua107-xls-r-300m-wav2vec",
        size="1.3 GB",
        dimensions=512,
        licence="CC-BY-4.0",
        languages=107,
        note="the encoder in Törö et al. 2025",
        citation="Alumäe and Kukk 2022, arXiv 2205.07083",
    ),
    *map(_mms, (126, 256, 512, 1024, 2048, 4017)),
)

# The hub commit that is downloaded, so that a name means the same weights for everyone. `xls-r`
# is missing because its commit could not be verified.
REVISIONS = {
    "whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    FAST_WHISPER: "973afd24965f72e36ca33b3055d56a652f456b4d",
    "whisper-medium": "abdf7c39ab9d0397620ccaea8974cc764cd0953e",
    "whisper-large": "4ef9b41f0d4fe232daafdb5f76bb1dd8b23e01d7",
    "whisper-large-v2": "ae4642769ce2ad8fc292556ccea8e901f1530655",
    "whisper-large-v3": "06f233fe06e710322aca913c1bc4249a0d71fce1",
    "whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
    "ecapa": "0253049ae131d6a4be1c4f0d8b0ff483a0f8c8e9",
    "epaca-tdnn": "a527dc93c69b79bfd5dfb009331277dc3064bdd7",
    "mms-lid-126": "53da6e311f3ce48f324fe335924216187e3109a4",
    "mms-lid-256": "edc73fd00996e671dfc59d16436a29b12b10588a",
    "mms-lid-512": "e537f7f8d3d7f1058a14d4f73dbffc69ec52fc8e",
    "mms-lid-1024": "6216408c37833201358b509224b019312577dd70",
    "mms-lid-2048": "44f27d589b0c9351ccf3e900fbf0c6aaca06e24c",
    "mms-lid-4017": "6adb04d61a52e5989b0e65f0d59d4755d81a94e3",
}

# What those commits give, where it has been checked, so that an atlas can be refused unloaded.
FINGERPRINTS = {
    "whisper-tiny": "ca30efb18588c25997b05c573877883e",
    "whisper-base": "e4ec0462a58aa1406b5f70a7ce60b9eb",
    "whisper-small": "f796041b2548f2a5190ee061b9c3c88a",
    FAST_WHISPER: "66470d49a4ef5a69e11ab6f190c84a8d",
}


@dataclass(frozen=True)
class Source:
    """Where a checkpoint is: in a folder, or else on the hub."""

    name: str
    folder: Path | None = None
    hub_id: str | None = None
    licence: str | None = None
    citation: str | None = None
    revision: str | None = None  # None is the hub's latest


def locate(spec: str) -> Source:
    """Resolve a name, hub id or folder. Names win, so a stray folder cannot replace the default."""
    for entry in CATALOGUE:
        if spec.lower() in (entry.name, entry.hub_id.lower()):
            revision = REVISIONS.get(entry.name)
            return Source(entry.name, None, entry.hub_id, entry.licence, entry.citation, revision)
    folder = Path(spec).expanduser()
    if spec and folder.is_dir():
        return Source(folder.resolve().name, folder.resolve())
    if re.fullmatch(r"(openai/)?whisper-\w+\.en", spec):
        raise english_only(spec)
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", spec) and not folder.exists():
        return Source(spec, hub_id=spec)
    raise IsophoneError(
        f"There is no encoder or checkpoint folder '{spec}'. Give a folder, a hub id such as "
        f"owner/model, or one of: {', '.join(entry.name for entry in CATALOGUE)}."
    )


def encoder_name(spec: str) -> str:
    """The warehouse's name for an encoder: its catalogue name, hub id or folder's own name."""
    return locate(spec).name


def english_only(name: str) -> IsophoneError:
    return IsophoneError(
        f"{name} is an English-only Whisper and cannot tell languages apart. "
        f"Use a multilingual one, such as {DEFAULT_ENCODER}."
    )
