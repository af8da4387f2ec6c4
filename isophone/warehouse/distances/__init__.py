"""Distances between languages, and how sure they are."""
