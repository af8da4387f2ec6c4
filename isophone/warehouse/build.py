"""Running the packaged dbt project on a warehouse."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from isophone.base.errors import IsophoneError
from isophone.base.garbage import rare_collections
from isophone.base.progress import progress_bar
from isophone.ingest.store.connection import holding
from isophone.ingest.store.drafts import draft_of
from isophone.ingest.store.freshness import build_command
from isophone.warehouse.choices import check_settings
from isophone.warehouse.project import project_folder
from isophone.warehouse.udfs import register_udfs


def build(db: Path, settings: Mapping[str, Any] | None = None, select: Sequence[str] = ()) -> None:
    """Rebuild the marts. `select` takes dbt selectors, to build only some."""
    # With no var at all, dbt would take the last build's settings.
    given = {"recipe": "default", **(settings or {})}
    with holding(db) as con:
        check_settings(con, given)
        command = build_command(con, given)
    with draft_of(db) as draft, holding(draft) as con:
        register_udfs(con)  # here, so that they outlive each of dbt's connections
        arguments = [
            *("build", "--vars", json.dumps(given), "--exclude-resource-type", "unit_test"),
            *("--project-dir", str(project_folder()), "--profiles-dir", str(project_folder())),
            *("--target-path", str(draft.parent), "--log-path", str(draft.parent)),
            *("--log-level", "none", "--log-level-file", "none", "--no-write-json"),
            *(("--select", *select) if select else ()),
        ]
        with (
            _plain_path(draft) as path,
            _environment(ISOPHONE_DB=str(path), ISOPHONE_CLOSES_DB="1", DO_NOT_TRACK="1"),
            rare_collections(),
        ):
            _run_dbt(arguments, command)


def _run_dbt(arguments: list[str], command: str) -> None:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    with progress_bar("Building", None, "steps") as bar:

        def advance(event: Any) -> None:
            if event.info.name in ("LogModelResult", "LogTestResult"):
                bar.total = getattr(event.data, "total", None) or bar.total
                bar.update()

        try:
            outcome = dbtRunner(callbacks=[advance]).invoke(arguments)
        finally:
            DuckDBConnectionManager.close_all_connections()
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    if not outcome.success:
        raise IsophoneError(
            f"The build failed: {_cause(outcome)}\n"
            f"The warehouse is as it was. Mend the cause, then run `{command}` again."
        )


def _cause(outcome: Any) -> str:
    if outcome.exception:
        return str(outcome.exception)
    failed = next(result for result in outcome.result if result.status in ("error", "fail"))
    message = (failed.message or "").strip()
    if "Out of Memory" in message:
        message = "its SQL needs more memory. Allow it some, as with ISOPHONE_SQL_MEMORY=4GB."
    elif getattr(failed.node, "language", None) == "python":
        # dbt hands back no exception from a model, only the text of its traceback. Keep the whole
        # message of an expected failure, and of any other the last line, which names it.
        heading = f"{IsophoneError.__module__}.{IsophoneError.__name__}: "
        message = message.rpartition(heading if heading in message else "\n")[2].strip()
    return f"{failed.node.name}: {message}"


@contextmanager
def _plain_path(db: Path) -> Iterator[Path]:
    """dbt reads the path as a URL, so a folder such as `Trip #2` is reached through a link."""
    db = db.resolve()
    if not re.search("[#?]", str(db.parent)):
        yield db
        return
    with TemporaryDirectory() as folder:
        Path(folder, "link").symlink_to(db.parent, target_is_directory=True)
        yield Path(folder, "link", db.name)


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    """The profile reads the warehouse's path from the environment."""
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
