"""Trees and networks of languages."""
