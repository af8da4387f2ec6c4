{{ config(materialized='view') }}

select encoder, language_a, language_b, lda_cosine, raw_cosine
from {{ ref('int_speech_distances') }}
where
    lda_cosine is not null
    and encoder not in (select encoder from {{ ref('int_samples') }} where not languages_differ)
