"""Trees and split networks from distance matrices."""
