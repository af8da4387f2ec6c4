with

distances as (
    select encoder, language as set_key, unnest(donors, recursive := true)
    from {{ ref('int_placed_sets') }}
)

select distances.*, clips.language, clips.speaker, clips.person, clips.duration_s
from distances
inner join {{ ref('stg_clips') }} as clips using (clip_id)
where clips.role = 'reference'
