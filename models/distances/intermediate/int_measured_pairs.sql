{{ config(materialized='view') }}

select encoder, language_a, language_b, pairs.lda_cosine, pairs.raw_cosine
from {{ ref('int_speech_distances') }} as pairs
inner join {{ ref('spaces') }} as spaces using (encoder)
where pairs.lda_cosine is not null and spaces.languages_differ is not false
