"""General helpers. This is the only part of isophone that ingest and analytics import."""
