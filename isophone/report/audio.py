"""A few of the user's own clips as MP3, so that a page's answer can be checked by ear."""

import base64
import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from duckdb import DuckDBPyConnection as Connection
from more_itertools import map_reduce

from isophone.base.progress import counted, notify
from isophone.ingest.audio.decoding import SAMPLE_RATE, AudioError, AudioFile, resampled
from isophone.ingest.corpora.containers import unpack
from isophone.ingest.spans import source_id
from isophone.warehouse.project import raw_spans
from isophone.warehouse.tables import Row, rows_of

# Together these keep the sound under 9 MB of the page.
MOST_CLIPS, LONGEST_S, BIT_RATE = 150, 15, 24_000
# Each set and language gives two typical clips and three strays, and they take turns.
CLIPS = """
    with spans as (from {spans} where path is not null),
    chosen as (
        select *, row_number() over (
            partition by encoder, role, language, is_stray
            order by if(is_stray, distance, own_distance), clip_id
        ) as turn
        from {neighbors} semi join spans using (role, clip_id)
        where own_distance is not null
        qualify turn <= if(is_stray, 3, 2)
    )
    select encoder, role, language, is_stray, neighbor_name, (
        select list(spans order by position) from (
            select distinct on (position) * from spans
            where spans.role = chosen.role and spans.clip_id = chosen.clip_id
            order by position, path
        ) as spans
    ) as spans, (
        select list_distinct(flatten(list([span.source_id for span in clips.spans])))
        from raw.clips where clips.clip_id = chosen.clip_id
    ) as sources
    from chosen
    order by turn + is_stray::integer, role, is_stray, language
"""


def players(con: Connection, neighbors: str, key_of: Callable[[Row], str | None]) -> Row:
    """Clips by the page's keys, from a relation like `clip_neighbors`. No file is named."""
    rows = rows_of(con.sql(CLIPS.format(spans=raw_spans(), neighbors=neighbors)))
    clips = [row | {"key": key} for row in rows if (key := key_of(row))]
    if len(clips) > MOST_CLIPS:
        notify(f"The page has room for {MOST_CLIPS} of the {len(clips):,} clips that were chosen.")
    clips, heard = clips[:MOST_CLIPS], []
    with TemporaryDirectory() as folder:
        files = _local_files([span for clip in clips for span in clip["spans"]], Path(folder))
        for clip in clips:
            if all(
                files.get(span["path"], ("", ""))[1] in clip["sources"] for span in clip["spans"]
            ):
                with suppress(AudioError):
                    heard.append(clip | {"source": _mp3(clip["spans"], files)})
    if n_lost := len(clips) - len(heard):
        notify(f"Left out {counted(n_lost, 'clip')}, whose files have moved or changed.")
    notify(
        f"The page now holds voices, in {counted(len(heard), 'clip')}. Share it only as you would "
        "the recordings."
        if heard
        else "There is no audio of yours to put in the page. An atlas has none."
    )
    return dict(map_reduce(heard, lambda clip: clip["key"], _player))


def _player(clip: Row) -> Row:
    title = f"Stray, like {clip['neighbor_name']}" if clip["is_stray"] else "Typical"
    return {"title": title, "source": clip["source"]}


def _local_files(spans: Sequence[Row], folder: Path) -> dict[str, tuple[str, str]]:
    """Where each path can be read now, and the hash of what is there."""
    files = {span["path"]: span["path"] for span in spans if Path(span["path"]).is_file()}
    packed = map_reduce(spans, lambda span: span["archive_path"], lambda span: span["path"])
    for number, (archive, paths) in enumerate(packed.items()):
        if archive and Path(archive).is_file():
            (own := folder / str(number)).mkdir()
            members = unpack(archive, {path[len(archive) + 1 :] for path in paths}, own)
            files |= {f"{archive}/{name}": str(file) for name, file in members}
    return {path: (file, source_id(file)) for path, file in files.items()}


def _mp3(spans: Sequence[Row], files: dict[str, tuple[str, str]]) -> str:
    parts: list[np.ndarray] = []
    for span in spans:
        with AudioFile(files[span["path"]][0]) as audio:
            parts += resampled(audio.blocks(span["start_s"], span["end_s"], span["channel"]))
        parts.append(np.zeros(SAMPLE_RATE // 5, np.float32))
    wave = np.concatenate(parts)[: LONGEST_S * SAMPLE_RATE]
    wave *= 0.9 / max(np.abs(wave).max(), 1e-4)
    frame = av.AudioFrame.from_ndarray(wave[None], format="fltp", layout="mono")
    frame.sample_rate = SAMPLE_RATE
    with av.open(file := io.BytesIO(), "w", format="mp3") as container:
        stream = container.add_stream("mp3", SAMPLE_RATE, layout="mono", bit_rate=BIT_RATE)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return f"data:audio/mpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
