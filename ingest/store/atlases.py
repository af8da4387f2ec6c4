"""The warehouse's reference clips as an atlas, and what an atlas stores besides its vectors."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.base.text import composed
from isophone.ingest.arrays import Floats
from isophone.ingest.atlases.file import ACOUSTICS, CLIP_COLUMNS, PROSODY, Atlas, Credit
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.store.clips import store_acoustics
from isophone.ingest.store.sources import BUILT_IN_ATLAS, numbered

# A speaker is named after their first clip, which shows only which clips share a voice.
CLIPS = """
    create temp table exported as
    from (
        select
            clips.* replace (
                if(
                    person is null,
                    null,
                    'voice-' || left(min(clip_id) over (partition by person), 12)
                ) as speaker,
                if(layout = 'atlas', coalesce(attributes['atlas_corpus'], corpus), corpus) as corpus
            ),
            acoustics.* exclude (clip_id),
            corpora.licence,
            corpora.citation
        from raw.clips
        inner join raw.corpora using (role, corpus)
        natural left join raw.speakers
        left join raw.acoustics using (clip_id)
        where role = 'reference' and not is_for_placing
    )
    semi join (from raw.embeddings where encoder = ?) using (clip_id)
"""
# How each stored atlas's clips compare with those of a file, taking each of its corpora apart.
OVERLAPS = """
    with parts as (
        select
            corpus, any_value(origin) as origin, count(*) as n_clips,
            count(*) filter (recording_id in (select clip_id from offered)) as n_shared,
            bool_or(recording_id in (
                select clip_id from raw.embeddings inner join raw.encoders using (encoder)
                where fingerprint = $fingerprint
            )) as has_encoder
        from raw.recordings inner join raw.corpora using (role, corpus)
        where layout = 'atlas' and corpus != $built_in
        group by corpus, attributes['atlas_corpus']
    )
    select
        corpus, any_value(origin), sum(n_clips), sum(n_shared), bool_or(has_encoder),
        bool_and(2 * n_shared > n_clips)
    from parts
    group by corpus
    order by sum(n_shared) desc, sum(n_clips), corpus
"""


def corpus_for(con: Connection, file: Path, atlas: Atlas) -> str:
    """The stored atlas that a file repeats or is a new edition of, or else a name for a new one.

    Only a file in the old one's place may take clips away, and only if it is plainly an edition.
    """
    con.register("offered", atlas.clips)
    parameters = {"fingerprint": atlas.info.fingerprint, "built_in": BUILT_IN_ATLAS}
    stored, n_offered = con.execute(OVERLAPS, parameters).fetchall(), len(atlas.clips)
    for corpus, origin, n_clips, n_shared, has_encoder, keeps_most in stored:
        is_in_place = origin == str(file)
        if n_shared == n_clips:
            if n_shared == n_offered or is_in_place or not Path(origin).exists():
                return corpus
        elif is_in_place and has_encoder and (keeps_most or n_shared == n_offered):
            return corpus
    for corpus in (row[0] for row in stored if row[1] == str(file)):
        notify(
            f"{file.name} held other recordings before. They stay as the corpus {corpus}, until "
            "you take that out with `isophone remove --corpus`."
        )
    names = con.execute("select corpus from raw.corpora where role = 'reference'").fetchall()
    stem = composed(file.stem)
    stem = f"{stem} (file)" if stem == BUILT_IN_ATLAS else stem
    return next(name for name in numbered(stem) if (name,) not in names)


def stored_atlas(con: Connection, encoder: str) -> Atlas:
    """It holds no path, speaker id, manifest column or placed set."""
    con.execute(CLIPS, [encoder])
    columns = ", ".join(CLIP_COLUMNS.names)
    clips = con.sql(f"select {columns} from exported order by language, clip_id").to_arrow_table()
    if not len(clips):
        raise IsophoneError(
            f"The warehouse has no reference clips for {encoder}. Add some with "
            "`isophone ingest audio CORPUS`, or name another --encoder."
        )
    rows = con.execute("select distinct corpus, licence, citation from exported order by all")
    credits = [Credit(corpus=a, licence=b, citation=c) for a, b, c in rows.fetchall()]
    info = _encoder_info(con, encoder)
    vectors = {
        name: _matrix(con, "vector", "embeddings", encoder, "and vector_name = ?", name)
        for name in info.vector_names
    }
    whole = {name: matrix for name, matrix in vectors.items() if len(matrix) == len(clips)}
    return Atlas(info, credits, clips, whole, _matrix(con, "probabilities", "predictions", encoder))


def _matrix(
    con: Connection, column: str, table: str, encoder: str, condition: str = "", *values: str
) -> Floats:
    lists = con.execute(
        f"select {column} from raw.{table} inner join exported using (clip_id) "
        f"where encoder = ? {condition} order by language, clip_id",
        [encoder, *values],
    ).fetchnumpy()[column]
    return np.stack(list(lists)) if len(lists) else np.empty((0, 0), np.float32)


def _encoder_info(con: Connection, encoder: str) -> EncoderInfo:
    ((fingerprint, names, dimensions, *about),) = con.execute(
        "select fingerprint, vector_names, dimensions, checkpoint, licence, citation "
        "from raw.encoders where encoder = ?",
        [encoder],
    ).fetchall()
    outputs = con.execute(
        "select label, class_vector from raw.encoder_labels where encoder = ? order by position",
        [encoder],
    ).fetchall()
    labels, classes = tuple(label for label, _ in outputs), [vector for _, vector in outputs]
    class_vectors = np.array(classes, np.float32) if any(classes) else None
    checkpoint, licence, citation = about
    return EncoderInfo(
        encoder, fingerprint, tuple(names), dimensions, labels, checkpoint, licence, citation,
        class_vectors,
    )  # fmt: skip


def store_stated_clips(con: Connection, clips: pa.Table) -> None:
    """What an atlas says of its clips, which there is no audio here to show."""
    con.register("stated", clips)
    con.execute(
        "insert into raw.stated_clips select distinct on (clip_id) clip_id, preparation, spans "
        "from stated anti join raw.stated_clips using (clip_id)"
    )
    measured = clips.filter(pc.is_valid(clips["snr_db"]))
    store_acoustics(con, measured.select(["clip_id", *ACOUSTICS, *PROSODY]))
