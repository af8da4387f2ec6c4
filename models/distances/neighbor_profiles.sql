with

pairs as (
    select * from {{ ref('int_measured_pairs') }}
    union all
    select * replace (language_b as language_a, language_a as language_b)
    from {{ ref('int_measured_pairs') }}
)

select
    encoder,
    language_a as language,
    row_number() over nearest_first as n_neighbors,
    round(avg(lda_cosine) over nearest_first, 10) as mean_distance,
    language_b as neighbor,
    lda_cosine
from pairs
window nearest_first as (partition by encoder, language_a order by lda_cosine, language_b)
order by encoder, language, n_neighbors
