with

centroids as (
    select * from {{ ref('int_centroids') }}
),

pairs as (
    select
        a.encoder,
        a.language as language_a,
        b.language as language_b,
        -- On a line every cosine distance is 0 or 2, however close the languages are.
        case
            when spaces.n_discriminants > 1
                then coalesce(
                    estimates.corrected, list_cosine_distance(a.lda_centroid, b.lda_centroid)
                )
        end as lda_cosine,
        list_cosine_distance(a.raw_centroid, b.raw_centroid) as raw_cosine
    from centroids as a
    inner join centroids as b on a.encoder = b.encoder and a.language < b.language
    inner join {{ ref('int_spaces') }} as spaces on a.encoder = spaces.encoder
    left join {{ ref('int_estimates') }} as estimates
        on
            a.encoder = estimates.encoder
            and a.language = estimates.language_a
            and b.language = estimates.language_b
)

-- Sums in parallel differ in their last bits, which rounding keeps out of the results.
select
    encoder,
    language_a,
    language_b,
    case when isfinite(lda_cosine) then abs(round(lda_cosine, 10)) end as lda_cosine,
    case when isfinite(raw_cosine) then abs(round(raw_cosine, 10)) end as raw_cosine
from pairs
