"""Choosing clips, fitting the space, and where clips lie in it."""
