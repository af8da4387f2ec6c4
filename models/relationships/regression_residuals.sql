with

coefficients as (
    select
        encoder,
        any_value(coefficient) filter (term = 'intercept') as intercept,
        any_value(coefficient) filter (term = 'geography') as geography,
        any_value(coefficient) filter (term = 'lexicon') as lexicon,
        any_value(coefficient) filter (term = 'interaction') as interaction
    from {{ ref('regression_terms') }}
    group by encoder
),

predictions as (
    select
        *,
        intercept + geography * sqrt(geographic_km) + lexicon * exp(lexical_ldnd)
        + interaction * sqrt(geographic_km) * exp(lexical_ldnd) as fitted
    from {{ ref('int_comparable_pairs') }}
    inner join coefficients using (encoder)
    where fitted > 0
)

select
    encoder,
    language_a,
    language_b,
    lda_cosine - ln(fitted) as residual,
    row_number() over (partition by encoder order by residual, language_a, language_b) as rank,
    lda_cosine,
    ln(fitted) as predicted_lda_cosine,
    geographic_km,
    lexical_ldnd,
    same_family
from predictions
order by encoder, rank
