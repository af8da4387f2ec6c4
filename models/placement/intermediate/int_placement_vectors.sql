{{ config(materialized='view') }}

select
    encoder,
    clips.role,
    clips.language,
    clip_id,
    clips.person,
    clips.duration_s,
    clips.preparation = 'joined' as is_joined,
    embeddings.vector
from {{ ref('stg_clips') }} as clips
inner join {{ ref('stg_embeddings') }} as embeddings using (clip_id)
inner join {{ ref('stg_encoders') }} as encoders using (encoder)
where embeddings.vector_name = encoders.vector_names[1]
