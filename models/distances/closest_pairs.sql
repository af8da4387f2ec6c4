with

closest as (
    select *
    from {{ ref('language_distances') }}
    semi join {{ ref('int_measured_pairs') }} using (encoder, language_a, language_b)
    qualify lda_cosine <= quantile_cont(lda_cosine, 0.05) over (partition by encoder)
)

select
    encoder,
    row_number() over (partition by encoder order by lda_cosine, language_a, language_b) as rank,
    language_a,
    language_b,
    lda_cosine,
    lda_cosine_low,
    lda_cosine_high,
    geographic_km,
    same_family,
    same_family and a.subfamily = b.subfamily as same_subfamily
from closest
inner join {{ ref('languages') }} as a on closest.language_a = a.language
inner join {{ ref('languages') }} as b on closest.language_b = b.language
order by encoder, rank
