{{ config(materialized='view') }}

with

pairs as (
    select
        encoder,
        language_a,
        language_b,
        lda_cosine,
        raw_cosine,
        case when not shares_coordinates then geographic_km end as geographic_km,
        case when not shares_word_list then lexical_ldnd end as lexical_ldnd,
        same_family
    from {{ ref('int_measured_pairs') }}
    inner join {{ ref('int_reference_distances') }} using (language_a, language_b)
)

select pairs.*
from pairs
cross join {{ ref('int_settings') }} as settings
where
    case settings.recipe
        when 'paper' then geographic_km + lexical_ldnd
        else coalesce(geographic_km, lexical_ldnd)
    end is not null
