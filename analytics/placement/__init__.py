"""The uncertainty of a placed set's distances."""
