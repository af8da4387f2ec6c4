"""Where a recording's bytes can be read: in place, or unpacked from its container on demand."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from isophone.ingest.corpora.containers import unpack
from isophone.ingest.spans import Span
from isophone.ingest.store.workspace import WorkTable


class LocalFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unpacked: dict[str, str] = {}

    def __getitem__(self, path: str) -> str:
        return self._unpacked.get(path, path)

    def span(self, row: Mapping[str, Any]) -> Span:
        return Span(self[row["path"]], row["start_s"], row["end_s"], row["channel"])

    def fetch(self, table: WorkTable) -> None:
        """Unpack a table's `path` from its `container`, with one pass over each container."""
        wanted = defaultdict(set)
        for batch in table.batches():
            members = batch.select(["path", "container"]).drop_null().to_pydict()
            for path, container in zip(*members.values(), strict=True):
                if path not in self._unpacked:
                    wanted[container].add(path[len(container) + 1 :])
        for container, names in wanted.items():
            if Path(container).is_file():
                folder = Path(mkdtemp(dir=self._folder))
                for member, file in unpack(container, names, folder):
                    self._unpacked[f"{container}/{member}"] = str(file)
