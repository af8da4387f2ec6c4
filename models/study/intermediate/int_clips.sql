with

vectors as (
    {{ chosen_vectors(ref('stg_embeddings'), ref('int_encoders'), 'vector_name') }}
),

embedded as (
    select encoder, clip_id
    from vectors
    inner join {{ ref('int_encoders') }} using (encoder)
    where part = (vector_name = 'both')::integer
),

labelled as (
    {{ labelled_clips(ref('stg_clips'), ref('stg_corpora'), ref('int_settings')) }}
)

select embedded.encoder, labelled.*
from labelled
inner join embedded using (clip_id)
