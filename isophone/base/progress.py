"""Progress and notices. Both go to stderr, so that stdout holds results alone."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tqdm import tqdm


def notify(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


@lru_cache(maxsize=8)
def notify_once(message: str) -> None:
    """For a file that one command opens several times."""
    notify(message)


def progress_bar(task: str, total: float | None, unit: str) -> Any:
    """A bar with the time left. Quick tasks never show one, and a log file gets few lines."""
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(desc=task, total=total, unit=f" {unit}", mininterval=interval, delay=1)


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    if noun.endswith("corpus"):
        return f"{noun[:-2]}ora"
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + (
        "es" if re.search("(s|x|sh|ch)$", noun) else "s"
    )
