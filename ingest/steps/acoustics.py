"""Measuring how well each clip was recorded. It needs no encoder, so stored clips can catch up."""

import pyarrow as pa
from joblib import Parallel, delayed
from more_itertools import chunked

from isophone.base.progress import progress_bar
from isophone.ingest.audio.acoustics import measure_clips
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.steps.pending import clip_batches, count_clips, pending_spans
from isophone.ingest.steps.scanning import decoding_workers
from isophone.ingest.store.clips import store_acoustics
from isophone.ingest.store.sources import Role
from isophone.ingest.store.workspace import Workspace, WorkTable

BATCH_S = 120
BATCHES_PER_SAVE = 200


def measure_acoustics(work: Workspace, incoming: WorkTable, files: LocalFiles, role: Role) -> None:
    spans = pending_spans(work, incoming, role, done="select clip_id from raw.acoustics")
    if not (n_clips := count_clips(spans)):
        return
    files.fetch(spans)
    jobs = map(delayed(measure_clips), clip_batches(spans, files, BATCH_S))
    batches = Parallel(decoding_workers(n_clips), return_as="generator")(jobs)
    with progress_bar("Checking the recording", n_clips, "clips") as bar:
        for saved_together in chunked(batches, BATCHES_PER_SAVE):
            if rows := [row for batch in saved_together for row in batch]:
                with work.writing() as con:
                    store_acoustics(con, pa.Table.from_pylist(rows))
            bar.update(len(rows))
