{{ config(materialized='view') }}

select
    encoder,
    clips.role,
    clips.language,
    clip_id,
    clips.person,
    clips.duration_s,
    clips.preparation,
    clips.recorded_in as corpus,
    corpora.has_audio,
    acoustics.* exclude (clip_id),
    vectors.part,
    vectors.vector
from {{ ref('stg_clips') }} as clips
inner join {{ ref('int_vectors') }} as vectors using (clip_id)
inner join {{ ref('int_encoders') }} as encoders using (encoder)
inner join {{ ref('stg_corpora') }} as corpora
    on clips.role = corpora.role and clips.corpus = corpora.corpus
left join {{ ref('stg_acoustics') }} as acoustics using (clip_id)
where vectors.vector_name = encoders.default_vector
