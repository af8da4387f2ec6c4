{{ config(materialized='view') }}

with

-- The halves of `both` stay in two rows, since a join would hold every vector in memory.
halves as (
    select embeddings.*, list_position(encoders.vector_names, embeddings.vector_name) - 1 as part
    from {{ ref('stg_embeddings') }} as embeddings
    inner join {{ ref('int_encoders') }} as encoders using (encoder)
    where 'both' in (encoders.vector_name, encoders.default_vector) and part < 2
),

with_second_half as (
    select encoder, clip_id
    from {{ ref('stg_embeddings') }} as embeddings
    inner join {{ ref('int_encoders') }} as encoders using (encoder)
    where embeddings.vector_name = encoders.vector_names[2]
)

select encoder, clip_id, vector_name, 0 as part, vector from {{ ref('stg_embeddings') }}
union all
select encoder, clip_id, 'both' as vector_name, part, vector
from halves
semi join with_second_half using (encoder, clip_id)
