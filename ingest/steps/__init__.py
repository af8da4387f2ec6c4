"""The steps of an ingest, which `pipeline.py` runs in order."""
