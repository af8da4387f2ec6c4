"""Reference languages as vectors with no audio: the built-in ones, and files from others."""
