{{ config(materialized='view') }}

with

vectors as (
    {{ chosen_vectors(ref('stg_embeddings'), ref('int_encoders'), 'vector_name') }}
)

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
from vectors
inner join {{ ref('int_clips') }} as clips using (encoder, clip_id)
where clips.is_in_study
