"""Distances between sets of vectors, and their uncertainty."""
