"""From a file's bytes to the waves that an encoder hears."""
