with

tests as (
    select distinct encoder, languages_differ from {{ ref('int_estimates') }}
)

select
    encoder,
    encoders.is_default,
    encoders.vector_name,
    settings.recipe,
    settings.unit,
    coalesce(spaces.n_languages, 0) as n_languages,
    spaces.space_size,
    spaces.uses_atlas,
    spaces.n_discriminants,
    tests.languages_differ,
    spaces.ignores_microphones
from {{ ref('int_encoders') }} as encoders
left join {{ ref('int_spaces') }} as spaces using (encoder)
left join tests using (encoder)
cross join {{ ref('int_settings') }} as settings
order by encoder
