with

sizes as (
    select encoder, count(*) as n_languages, any_value(len(discriminants)) as n_discriminants
    from {{ ref('int_centroids') }}
    group by encoder
),

tests as (
    select distinct encoder, languages_differ from {{ ref('int_samples') }}
)

select
    encoder,
    spaces.name,
    encoders.is_default,
    encoders.vector_name,
    settings.recipe,
    settings.unit,
    coalesce(sizes.n_languages, 0)::integer as n_languages,
    spaces.space_size,
    spaces.uses_atlas,
    sizes.n_discriminants::integer as n_discriminants,
    tests.languages_differ,
    spaces.ignores_microphones,
    spaces.centre,
    spaces.clip_noise,
    spaces.voice_noise
from {{ ref('int_encoders') }} as encoders
left join {{ ref('int_spaces') }} as spaces using (encoder)
left join sizes using (encoder)
left join tests using (encoder)
cross join {{ ref('int_settings') }} as settings
order by encoder
