{{ config(materialized='view') }}

select
    encoder,
    language_a,
    language_b,
    lda_cosine,
    raw_cosine,
    geographic_km,
    lexical_ldnd,
    same_family
from {{ ref('int_speech_distances') }}
inner join {{ ref('int_reference_distances') }} using (language_a, language_b)
where
    lda_cosine is not null
    and geographic_km is not null
    and lexical_ldnd is not null
    and not shares_word_list
    and not shares_coordinates
