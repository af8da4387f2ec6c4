with

settings as (
    select * from {{ ref('int_settings') }}
),

usage as (
    select
        encoder,
        bool_or(clips.role = 'reference') as has_references,
        bool_or(clips.role = 'reference' and corpora.layout != 'atlas') as has_own_references,
        -- Clips from an atlas may have come with their first vector alone.
        count(*) filter (embeddings.vector_name = encoders.vector_names[2])
        = count(*) filter (embeddings.vector_name = encoders.vector_names[1]) as has_both
    from {{ ref('stg_embeddings') }} as embeddings
    inner join {{ ref('stg_encoders') }} as encoders using (encoder)
    inner join {{ ref('stg_clips') }} as clips using (clip_id)
    inner join {{ ref('stg_corpora') }} as corpora using (role, corpus)
    group by all
)

select
    encoders.*,
    atlases.atlas,
    if(
        usage.has_both and list_contains(atlases.vector_choices, 'both'),
        'both',
        encoders.vector_names[1]
    ) as default_vector,
    case
        when list_contains(encoders.vector_names, settings.vector) then settings.vector
        when settings.vector = 'both' and len(encoders.vector_names) > 1 then 'both'
        when settings.recipe = 'paper' then encoders.vector_names[1]
        else default_vector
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
