-- `format_version`, and `revision`, which rises with every change that could alter a mart.
create table raw.meta (key varchar not null, value varchar not null);

-- `role` is 'reference' or 'query' wherever it appears.
create table raw.corpora (
    role varchar not null,
    corpus varchar not null,
    layout varchar not null,  -- 'atlas' and 'embeddings' come as vectors, with no audio
    licence varchar,
    citation varchar,
    joins_words boolean not null
);

-- One row per input row, usable or not.
create table raw.recordings (
    role varchar not null,
    corpus varchar not null,
    origin varchar not null,  -- the folder, manifest or archive that listed it
    path varchar not null,
    container varchar,  -- the archive or Parquet file, where `path` leads inside one
    start_s double,
    end_s double,
    label varchar,
    language varchar,
    speaker varchar,
    gender varchar,
    attributes map(varchar, varchar),  -- every manifest column, as text
    source_id varchar,  -- hash of the file's bytes
    recording_id varchar,  -- hash of (source_id, start_s, end_s)
    stated_duration_s double,  -- for vectors that come with no audio
    problem varchar
);

-- Spares hashing a file whose size and times have not changed.
create table raw.files (
    path varchar not null,
    stamp varchar not null,
    source_id varchar not null
);

-- What decoding showed. Times count from the start of the file.
create table raw.measurements (
    recording_id varchar not null,
    duration_s double,
    sound_start_s double,
    sound_end_s double,
    speech double[][],  -- [start, end] of each stretch of speech, in a long recording
    problem varchar,
    is_mended boolean  -- decoding put right a fault in the file, such as a stale length
);

-- The clips that the accepted recordings make. A reference clip appears once; a query clip
-- once for each placed set that holds it. A clip may still be waiting for its vectors.
create table raw.clips (
    role varchar not null,
    corpus varchar not null,
    clip_id varchar not null,
    language varchar not null,
    speaker varchar,
    gender varchar,
    attributes map(varchar, varchar),
    duration_s double,
    preparation varchar not null,  -- 'whole', 'cut' or 'joined'
    spans struct(source_id varchar, start_s double, end_s double)[] not null,
    recording_ids varchar[] not null
);

create table raw.encoders (
    encoder varchar not null,
    fingerprint varchar not null,
    checkpoint varchar,
    vector_names varchar[] not null,  -- the first is the default
    dimensions integer not null,  -- of the default vector
    licence varchar,
    citation varchar,
    position integer not null  -- order of first use, from 1
);

create table raw.encoder_labels (
    encoder varchar not null,
    position integer not null,  -- index into raw.predictions.probabilities, from 1
    label varchar not null,
    language varchar not null,
    class_vector float[]
);

-- Vectors outlive their labels, so that a clip that comes back costs nothing. Always reach
-- them through raw.clips.
create table raw.embeddings (
    encoder varchar not null,
    clip_id varchar not null,
    vector_name varchar not null,
    vector float[] not null
);

create table raw.predictions (
    encoder varchar not null,
    clip_id varchar not null,
    probabilities float[] not null
);

-- Clips that an encoder could not embed. The next ingest tries them again.
create table raw.failures (
    encoder varchar not null,
    clip_id varchar not null,
    reason varchar not null
);

-- Every input row with its outcome: 'accepted', 'duplicate' or 'rejected'.
create view raw.input_rows as
with

usable as not materialized (
    select
        recordings.* exclude (problem),
        corpora.layout,
        corpora.joins_words,
        coalesce(recordings.problem, measurements.problem) as problem
    from raw.recordings
    inner join raw.corpora using (role, corpus)
    left join raw.measurements using (recording_id)
),

-- The atlas yields to the user's own label, and a placed set's label means nothing.
conflicts as (
    select
        role,
        recording_id,
        'the same audio is labelled ' || string_agg(distinct language, ' and ' order by language)
        as conflict
    from usable
    where role = 'reference' and layout != 'atlas' and problem is null
    group by role, recording_id
    having min(language) != max(language)
),

judged as not materialized (
    select usable.* exclude (problem), coalesce(usable.problem, conflicts.conflict) as reason
    from usable
    left join conflicts using (role, recording_id)
)

select *, 'rejected' as outcome from judged where reason is not null
union all
select
    *,
    case
        when row_number() over (
            partition by role, recording_id, case when role = 'query' then language end
            order by layout = 'atlas', speaker nulls last, gender nulls last, corpus, path
        ) > 1 then 'duplicate'
        else 'accepted'
    end as outcome
from judged
where reason is null;

-- Input that was not embedded. `encoder` is NULL where the fault is in the input itself.
create view raw.rejections as
select role, corpus, path, start_s, end_s, language, null::varchar as encoder, reason
from raw.input_rows
where outcome = 'rejected'
union all
select distinct
    inputs.role, inputs.corpus, inputs.path, inputs.start_s, inputs.end_s, inputs.language,
    failed.encoder, failed.reason
from (
    select clips.role, unnest(clips.recording_ids) as recording_id, failures.encoder, failures.reason
    from raw.failures
    inner join raw.clips using (clip_id)
) as failed
inner join raw.recordings as inputs using (role, recording_id);
