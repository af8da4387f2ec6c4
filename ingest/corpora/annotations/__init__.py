"""ELAN and Praat files, and the segments of speech that they mark."""
