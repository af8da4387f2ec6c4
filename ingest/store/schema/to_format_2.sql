alter table raw.recordings add column channel integer;
alter table raw.corpora add column is_for_placing boolean default false;
alter table raw.measurements add column is_mended boolean;
alter table raw.language_overrides add column label varchar;

alter table raw.clips alter spans
type struct(source_id varchar, start_s double, end_s double, channel integer)[]
using list_transform(spans, lambda span: struct_insert(span, channel := null::integer));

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

create table raw.stated_clips (
    clip_id varchar not null,
    preparation varchar not null,
    spans struct(source_id varchar, start_s double, end_s double, channel integer)[] not null
);

create table raw.measures (
    measure varchar not null,
    kind varchar not null,
    digest varchar not null,
    licence varchar,
    citation varchar,
    entries struct(
        label varchar, language varchar, feature varchar, value varchar, number double,
        world_share double
    )[] not null
);
