"""Corpus readers: every layout becomes a stream of `Recording`s. Start at `recognition.py`."""
