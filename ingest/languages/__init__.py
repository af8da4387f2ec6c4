"""Languages: their labels, and readers for the Glottolog, ASJP and override files."""

from isophone.ingest.languages.labels import Language, resolve_encoder_labels, resolve_labels

__all__ = ["Language", "resolve_encoder_labels", "resolve_labels"]
