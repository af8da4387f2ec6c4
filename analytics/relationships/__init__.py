"""Correlations and tests on distance matrices."""
