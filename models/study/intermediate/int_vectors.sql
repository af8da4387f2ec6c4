{{ config(materialized='view') }}

select encoder, clip_id, vector_name, vector from {{ ref('stg_embeddings') }}
union all
select
    encoders.encoder,
    heads.clip_id,
    'both' as vector_name,
    list_concat(heads.vector, tails.vector) as vector
from {{ ref('int_encoders') }} as encoders
inner join {{ ref('stg_embeddings') }} as heads
    on encoders.encoder = heads.encoder and encoders.vector_names[1] = heads.vector_name
inner join {{ ref('stg_embeddings') }} as tails
    on
        encoders.encoder = tails.encoder
        and heads.clip_id = tails.clip_id
        and encoders.vector_names[2] = tails.vector_name
where 'both' in (encoders.vector_name, encoders.default_vector)
