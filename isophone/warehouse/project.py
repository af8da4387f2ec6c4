"""The dbt project: where it is, and the macros that code outside a build shares with its models."""

from functools import cache
from pathlib import Path
from typing import Any

SHARED = ("expressions", "clips", "distances")


def project_folder() -> Path:
    """Inside the package when installed from a wheel, and its parent in a checkout."""
    package = Path(__file__).parent.parent
    return next(p for p in (package / "dbt", package.parent) if (p / "dbt_project.yml").exists())


@cache
def macros() -> Any:
    """Each takes the names of relations, and gives the text of a query."""
    from jinja2 import Environment, StrictUndefined  # `isophone sql` has no use for it

    files = (project_folder() / "macros" / f"{name}.sql" for name in SHARED)
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    return Environment(undefined=StrictUndefined).from_string(text).module


def raw_clips() -> str:
    """What to write after `from` for the rows of `stg_clips`, as they are now."""
    return f"({macros().clips_with_persons('raw.clips', 'raw.speakers')})"


def raw_spans() -> str:
    """The same for where each clip's audio is."""
    return f"({macros().clip_spans('raw.clips', 'raw.recordings', 'raw.corpora')})"
