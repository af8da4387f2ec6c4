{{ config(
    materialized='table_function',
    parameters=['one', 'other'],
    persist_docs={'relation': false, 'columns': false},
) }}

with

names as (
    select language, name from {{ portable(ref('languages')) }}
    union
    select language, name from {{ portable(ref('placed_sets')) }}
    union
    select neighbor, neighbor_name from {{ portable(ref('placements')) }}
),

pairs as (
    select 1 as preference, * from {{ portable(ref('measure_distances')) }}
    union all by name
    select
        2 + (not s.is_default)::integer as preference,
        p.language as language_a,
        unnest(p.explanations, recursive := true)
    from {{ portable(ref('int_placed_sets')) }} as p
    inner join {{ portable(ref('spaces')) }} as s on p.encoder = s.encoder
),

chosen as (
    select *
    from pairs
    where
        language_a in (
            select language from names where lower(one) in (lower(language), lower(name))
        )
        and language_b in (
            select language from names where lower(other) in (lower(language), lower(name))
        )
    qualify preference = min(preference) over ()
),

checked as (
    select
        case
            when not exists (from chosen)
                then error(concat(
                    'Nothing is known of ', one, ' and ', other, '. Name two languages of the ',
                    'study, or a placed set and one of its ten nearest.'
                ))
            else true
        end as is_valid
)

select
    chosen.measure,
    chosen.reading,
    chosen.percentile,
    chosen.distance,
    chosen.n_compared,
    chosen.shared
from checked
left join chosen on checked.is_valid
where checked.is_valid
order by chosen.percentile, chosen.measure
