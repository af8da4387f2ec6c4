-- `format_version`; `revision`, which rises with every change that could alter a mart; and a row
-- `unfinished` for each ingest that has yet to store its rows.
create table raw.meta (key varchar not null, value varchar not null);

-- `role` is 'reference' or 'query' wherever it appears.
create table raw.corpora (
    role varchar not null,
    corpus varchar not null,
    layout varchar not null,  -- 'atlas' and 'embeddings' come as vectors, with no audio
    licence varchar,
    citation varchar,
    joins_words boolean not null,
    is_for_placing boolean default false,  -- an atlas that `place` uses and the study leaves out
    -- Before format 4 words were joined whatever their sites and items. Those clips stand until
    -- the next ingest of their corpus, since its audio may be gone.
    joins_by_columns boolean default false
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
    recording_id varchar,  -- hash of (source_id, start_s, end_s, channel)
    stated_duration_s double,  -- for vectors that come with no audio
    problem varchar,
    channel integer  -- counted from 0; NULL is all of the file's channels, mixed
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
    -- Whether the decoder had to repair something, such as stereo that cancels or a wrong length.
    -- It is NULL for a recording measured in format 1, whose decoder made no repairs.
    is_mended boolean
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
    spans struct(source_id varchar, start_s double, end_s double, channel integer)[] not null,
    recording_ids varchar[] not null
);

-- How well each clip was recorded, before its loudness is changed, and its prosody if it has a few
-- syllables.
create table raw.acoustics (
    clip_id varchar not null,
    noise_dbfs double not null,
    snr_db double not null,
    bandwidth_hz double not null,
    clipped_percent double not null,
    loudness_lufs double not null,
    pitch_range_semitones double,
    pitch_movement_semitones_per_s double,
    syllables_per_s double,
    voiced_percent double,
    pause_percent double,
    rhythm_modulation_hz double,
    rhythm_contrast_db double
);

-- How an atlas says that its clips were made, since their audio is not here to plan them from.
create table raw.stated_clips (
    clip_id varchar not null,
    preparation varchar not null,
    spans struct(source_id varchar, start_s double, end_s double, channel integer)[] not null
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
