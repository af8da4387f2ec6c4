"""What SayMore keeps in a project beside the original speech."""

import re
from pathlib import Path

IGNORED_SEGMENT = ("%ignore%", "%junk%")  # the second is from early versions
# A recording that is not a plain WAV is annotated through a copy with this after its name.
COPY_SUFFIX = "_standardaudio"
# The roles that SayMore writes into the names of a session's or a person's files.
ROLES = {
    "_Careful": "careful speech",
    "_OralTranslation": "an oral translation",
    "_Consent": "a record of consent",
}
ROLE = re.compile(f"({'|'.join(ROLES)})(?![a-z])")
MARKS = re.compile(f"Annotations|{ROLE.pattern}")  # quickly rules out most paths


def is_own_folder(folder: Path) -> bool:
    """Whether SayMore made the folder, so that its name is not a language's."""
    is_in_project = folder.name in ("Sessions", "People") and any(folder.parent.glob("*.sprj"))
    return is_in_project or _holds_annotations(folder) or _is_session_or_person(folder)


def not_original(path: str) -> str | None:
    """Why a recording is not a session's own speech, if SayMore's names say so."""
    if not MARKS.search(path):
        return None
    file = Path(path)
    if _holds_annotations(file.parent) or file.name.endswith(".oralAnnotations.wav"):
        what = "careful speech or an oral translation"
    elif (role := ROLE.search(file.stem)) and _is_session_or_person(file.parent):
        what = ROLES[role[0]]
    else:
        return None
    return f"is {what} in a SayMore project; to use it, list it in a manifest"


def _holds_annotations(folder: Path) -> bool:
    """`story.wav_Annotations` holds each segment of `story.wav`, respoken and translated."""
    return bool(re.search(r"\.\w{2,4}_Annotations$", folder.name))


def _is_session_or_person(folder: Path) -> bool:
    return any((folder / f"{folder.name}.{kind}").is_file() for kind in ("session", "person"))
