"""How distances in speech go with other distances."""
