alter table raw.recordings add column channel integer;
alter table raw.measurements add column is_mended boolean;
alter table raw.language_overrides add column label varchar;

alter table raw.clips alter spans
type struct(source_id varchar, start_s double, end_s double, channel integer)[]
using list_transform(spans, lambda span: struct_insert(span, channel := null::integer));
