with

estimates as (
    select *
    from ({{ pair_distances(ref('int_products'), ref('int_samples')) }})
    where language_a < language_b
),

centroids as (
    select *
    from {{ ref('int_raw_means') }}
    inner join {{ ref('int_centroids') }} using (encoder, language)
),

pairs as (
    select
        a.encoder,
        a.language as language_a,
        b.language as language_b,
        -- On a line every cosine distance is 0 or 2, however close the languages are.
        len(a.discriminants) > 1 as has_plane,
        case
            when has_plane and not settings.correct_noise
                then list_cosine_distance(a.discriminants, b.discriminants)
        end as plain_cosine,
        list_cosine_distance(a.raw_mean, b.raw_mean) as raw_cosine
    from centroids as a
    inner join centroids as b on a.encoder = b.encoder and a.language < b.language
    cross join {{ ref('int_settings') }} as settings
)

select
    pairs.encoder,
    pairs.language_a,
    pairs.language_b,
    has_plane,
    coalesce(estimates.distance, abs(round(nullif(plain_cosine, 'nan'), 10))) as lda_cosine,
    estimates.distance_low as lda_cosine_low,
    estimates.distance_high as lda_cosine_high,
    estimates.variance_a,
    estimates.variance_b,
    abs(round(nullif(raw_cosine, 'nan'), 10)) as raw_cosine
from pairs
left join estimates
    on
        (pairs.encoder, pairs.language_a, pairs.language_b)
        = (estimates.encoder, estimates.language_a, estimates.language_b)
        and pairs.has_plane
