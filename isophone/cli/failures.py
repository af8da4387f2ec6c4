"""Expected failures end in a short message and a non-zero exit, never a traceback."""

import sys
from typing import Any

from typer import Exit
from typer.core import TyperGroup

from isophone.base.errors import IsophoneError
from isophone.base.garbage import rare_collections
from isophone.cli.output import tolerate_any_console

RESUME = "What was finished is stored, and the same command carries on from there."


class GroupWithoutTracebacks(TyperGroup):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        tolerate_any_console()
        with rare_collections():
            return super().main(*args, **kwargs)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (Exception, KeyboardInterrupt) as error:
            message = _message(error)
            if message is None:
                raise
            print(message, file=sys.stderr)
            raise Exit(130 if _is_interrupt(error) else 1) from error


def _message(error: BaseException) -> str | None:
    import duckdb

    if _is_interrupt(error):
        return f"Interrupted. {RESUME}"
    if isinstance(error, IsophoneError):
        return f"Error: {error}"
    if isinstance(error, BrokenPipeError):  # as in `isophone sql ... | head`
        return None
    storage = OSError | duckdb.IOException | duckdb.TransactionException | duckdb.FatalException
    if isinstance(error, storage):
        return f"Error: {error}\nCheck the path, its permissions and the free disk space. {RESUME}"
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return f"Error: out of memory. Close other programs, or use fewer clips. {RESUME}"
    return None


def _is_interrupt(error: BaseException | None) -> bool:
    """DuckDB and others wrap a Ctrl-C in errors of their own."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
