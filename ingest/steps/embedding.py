"""Running jobs of decoding through the encoder, and storing all that comes of them."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from isophone.base.progress import progress_bar
from isophone.ingest.audio.jobs import Job
from isophone.ingest.encoders import encoder_name, open_embedder
from isophone.ingest.encoders.embedder import Embedder
from isophone.ingest.options import IngestOptions
from isophone.ingest.store.spool import Spool
from isophone.ingest.store.vectors import register_encoder
from isophone.ingest.store.workspace import Workspace


class Stream(ExitStack):
    """One encoder for the length of an ingest. Nothing is started until there is work."""

    def __init__(self, work: Workspace, spec: str, options: IngestOptions) -> None:
        super().__init__()
        self._work, self._spec, self._options = work, spec, options
        self._fingerprint = ""
        self.n_embedded = 0
        self.encoder = encoder_name(spec)  # its name in the warehouse

    def identify(self) -> None:
        """Load the encoder if only that shows whether its weights are in the warehouse.

        They may be there under another name, or a folder may now hold others.
        """
        with self._work.reading() as con:
            stored = con.execute("select encoder from raw.encoders").fetchall()
        if stored and ((self.encoder,) not in stored or Path(self._spec).is_dir()):
            self._register()

    def run(self, jobs: Iterable[Job], count: int, unit: str) -> None:
        if not count:
            return
        spool = Spool(self._work.db)
        with progress_bar("Embedding", count, unit) as bar:
            for batch in self._embedder.run(jobs):
                if batch.table is not None or batch.decoded.failures:
                    self._register()
                spool.add(self._fingerprint, batch, self._work.folder)
                self.n_embedded += len(batch.table or ())
                bar.update(batch.decoded.n_inputs)
        spool.close()

    @cached_property
    def _embedder(self) -> Embedder:
        options = self._options
        return self.enter_context(open_embedder(self._spec, options.device, options.scheduler))

    def _register(self) -> None:
        if not self._fingerprint:
            info = self._embedder.info
            with self._work.writing() as con:
                self.encoder, self._fingerprint = register_encoder(con, info), info.fingerprint
