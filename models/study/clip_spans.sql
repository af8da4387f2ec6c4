with

spans as (
    {{ clip_spans(ref('stg_clips'), ref('stg_recordings'), ref('stg_corpora')) }}
)

-- A clip that is placed and is also a reference has the same bytes under either path.
select distinct on (clip_id, position) * exclude (role, language)
from spans
order by clip_id asc, position asc, path is null asc, role desc, path asc
