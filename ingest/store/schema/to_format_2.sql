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
    loudness_lufs double not null
);

create table raw.stated_clips (
    clip_id varchar not null,
    preparation varchar not null,
    spans struct(source_id varchar, start_s double, end_s double, channel integer)[] not null
);
