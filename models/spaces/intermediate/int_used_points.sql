{{ config(materialized='view') }}

select
    encoder,
    clip_id,
    clips.language,
    clips.person as speaker,
    clips.duration_s,
    clips.preparation,
    selection.coordinates
from {{ ref('int_clip_selection') }} as selection
inner join {{ ref('int_clips') }} as clips using (encoder, clip_id)
where clips.role = 'reference' and selection.status = 'used'
