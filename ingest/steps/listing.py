"""From a corpus's rows to the list that an ingest will work on. No audio is opened here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa
from more_itertools import chunked

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.ingest.corpora.records import Recording
from isophone.ingest.languages import Language
from isophone.ingest.languages.notices import (
    MOST_SUGGESTED,
    label_table,
    report_rare_codes,
    resolve_and_report,
    suggestion,
)
from isophone.ingest.store.sources import Source, name_sets, placed_sets
from isophone.ingest.store.workspace import ROWS_AT_ONCE, Workspace, WorkTable

ROW_TYPES = {
    "path": pa.string(),
    "label": pa.string(),
    "speaker": pa.string(),
    "gender": pa.string(),
    "start_s": pa.float64(),
    "end_s": pa.float64(),
    "attributes": pa.map_(pa.string(), pa.string()),
    "member": pa.string(),
    "problem": pa.string(),
    "channel": pa.int32(),
}
ROW_SCHEMA = pa.schema([("row", pa.int64()), *((f, ROW_TYPES[f]) for f in Recording._fields)])

LABELLED = """
    select
        row,
        path || coalesce('/' || member, '') as path,
        case when member is not null then path end as container,
        round(start_s, 3) as start_s,
        round(end_s, 3) as end_s,
        channel, labels.label, labels.language, speaker, gender, attributes, problem
    from corpus_rows
    left join labels on labels.label = coalesce(
        corpus_rows.label, case when problem is null then $default_label end
    )
"""
# Speakers take turns. The draw hashes the file's name, so a moved corpus gives the same sample
# and a larger sample holds the smaller.
SAMPLED = f"""
    with
    labelled as not materialized ({LABELLED}),
    drawn as (
        select
            row, language, md5_number(coalesce(speaker, '')) as voice,
            md5_number(concat(parse_filename(path), ':', start_s, ':', end_s)) as draw
        from labelled
        where problem is null
    ),
    turns as (
        select *, row_number() over (partition by language, voice order by draw, row) as turn
        from drawn
    ),
    chosen as (
        select row from turns
        qualify row_number() over (partition by language order by turn, voice) <= $most
    )
    select *, problem is not null or row in (select row from chosen) as is_sampled from labelled
"""


@dataclass(frozen=True)
class Listing:
    """Every row of a corpus with its `language`, and `is_sampled` for those to work on."""

    rows: WorkTable
    languages: list[Language]


def list_recordings(
    work: Workspace,
    recordings: Iterable[Recording],
    source: Source,
    most_per_language: int | None,
) -> Listing:
    default_label = source.corpus if source.role == "query" else None
    with work.in_memory(corpus_rows=work.write(ROW_SCHEMA, _batches(recordings))) as con:
        found = con.execute(
            "select distinct coalesce(label, ?) from corpus_rows "
            "where label is not null or problem is null",
            [default_label],
        ).fetchall()
        if (None,) in found:
            raise IsophoneError(
                "These recordings have no language. Name it with --language, put them in a "
                "folder per language, or list them in a manifest with a `language` column."
            )
        languages = _languages(work, source, [label for (label,) in found])
        if source.layout == "language folders":
            report_rare_codes(languages)
        con.register("labels", label_table(languages))
        if most_per_language is None:
            everything = f"select *, true as is_sampled from ({LABELLED})"
            rows = work.save(con, everything, default_label=default_label)
        else:
            rows = work.save(con, SAMPLED, default_label=default_label, most=most_per_language)
    return Listing(rows, list(languages.values()))


def _languages(work: Workspace, source: Source, labels: list[str]) -> dict[str, Language]:
    if source.role == "reference":
        return resolve_and_report(labels)
    if hints := "".join(map(suggestion, labels[:MOST_SUGGESTED])):
        notify(f"A set with an unknown name has no geographic or lexical distances.{hints}")
    if not work.db.exists():
        return name_sets(labels, {})
    with work.reading() as con:
        return name_sets(labels, placed_sets(con))


def _batches(recordings: Iterable[Recording]) -> Iterator[pa.RecordBatch]:
    first = 0
    for chunk in chunked(recordings, ROWS_AT_ONCE):
        columns = [range(first, first + len(chunk)), *zip(*chunk, strict=True)]
        first += len(chunk)
        try:
            yield pa.record_batch(columns, schema=ROW_SCHEMA)
        except UnicodeEncodeError as error:
            raise IsophoneError(
                f"The name {error.object!a} is not valid text. Rename that file or folder."
            ) from error
