{{ config(materialized='view') }}

select
    encoder,
    clip_id,
    clips.language,
    clips.person,
    clips.gender,
    clips.duration_s,
    clips.preparation,
    vectors.part,
    vectors.vector
from {{ ref('int_vectors') }} as vectors
inner join {{ ref('int_encoders') }} using (encoder, vector_name)
inner join {{ ref('int_clips') }} as clips using (encoder, clip_id)
where clips.is_in_study
