-- A clip that is placed and is also a reference has the same bytes under either path.
select distinct on (clip_id, position) * exclude (role, language)
from {{ ref('int_clip_spans') }}
order by clip_id asc, position asc, path is null asc, role desc, path asc
