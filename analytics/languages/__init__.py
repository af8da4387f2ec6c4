"""Distances between word lists."""
