"""Choosing vectors, and the spaces fitted on them."""
