select
    encoder,
    language_a as language,
    row_number() over nearest_first as n_neighbors,
    round(avg(lda_cosine) over nearest_first, 10) as mean_distance,
    language_b as neighbor,
    lda_cosine
from {{ ref('language_distances') }}
where lda_cosine is not null
window nearest_first as (partition by encoder, language_a order by lda_cosine, language_b)
order by encoder, language, n_neighbors
