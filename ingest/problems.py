"""Why a recording was not embedded.

A problem is stored as text: its kind, a colon, and an explanation for the user, as in
`silent: no speech was detected`. Code may depend on the kind, and never on the explanation.
A fault in a row of a list, such as an empty cell, has no kind.
"""

# The file could not be opened. It may be back next time, so this finding is never final.
MISSING = "missing"
NO_SUCH_FILE = f"{MISSING}: there is no such file"


def kind_of(column: str) -> str:
    """SQL for the kind of the problem in a column: '' if it has no kind, or is NULL."""
    return f"coalesce(regexp_extract({column}::varchar, '^([a-z ]+):', 1), '')"
