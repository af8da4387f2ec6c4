with

settings as (
    select * from {{ ref('int_settings') }}
),

usage as (
    select
        embeddings.encoder,
        bool_or(clips.role = 'reference') as has_references,
        bool_or(clips.role = 'reference' and corpora.layout != 'atlas') as has_own_references
    from {{ ref('stg_embeddings') }} as embeddings
    inner join {{ ref('stg_clips') }} as clips using (clip_id)
    inner join {{ ref('stg_corpora') }} as corpora using (role, corpus)
    group by all
),

chosen as (
    select
        encoders.*,
        atlases.fingerprint as atlas,
        case
            when list_contains(encoders.vector_names, settings.vector) then settings.vector
            else encoders.vector_names[1]
        end as vector_name,
        row_number() over (
            order by
                encoders.encoder is not distinct from settings.default_encoder desc,
                usage.has_own_references desc,
                usage.has_references desc,
                encoders.position asc
        ) = 1 as is_default
    from {{ ref('stg_encoders') }} as encoders
    inner join usage using (encoder)
    left join {{ ref('stg_atlases') }} as atlases using (fingerprint)
    cross join settings
)

select *, vector_name = vector_names[1] as has_default_vector
from chosen
