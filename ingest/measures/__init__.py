"""Further distances between languages: typological datasets, and the user's own matrices."""
