select clips.role, clip_id, clips.language, acoustics.* exclude (clip_id)
from {{ ref('stg_clips') }} as clips
inner join {{ ref('stg_acoustics') }} as acoustics using (clip_id)
order by clips.role desc, clips.language asc, clip_id asc
