"""The one form in which users' text is stored and compared."""

import unicodedata


def composed(text: str) -> str:
    """The text stripped, with each accent joined to its letter."""
    return unicodedata.normalize("NFC", text).strip()
