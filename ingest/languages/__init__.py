"""Languages: their labels, and the Glottolog, ASJP and override files that describe them."""

from isophone.ingest.languages.asjp import ingest_asjp
from isophone.ingest.languages.glottolog import ingest_glottolog
from isophone.ingest.languages.labels import Language, resolve_encoder_labels, resolve_labels
from isophone.ingest.languages.overrides import ingest_overrides
from isophone.ingest.languages.store import store_languages

__all__ = [
    "Language",
    "ingest_asjp",
    "ingest_glottolog",
    "ingest_overrides",
    "resolve_encoder_labels",
    "resolve_labels",
    "store_languages",
]
