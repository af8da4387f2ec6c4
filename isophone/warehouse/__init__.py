"""The built warehouse: building it, asking it, and what its Python models compute, by topic."""
