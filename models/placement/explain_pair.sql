{{ config(
    materialized='table_function',
    parameters=['one', 'other', 'warehouse := null'],
    persist_docs={'relation': false, 'columns': false},
) }}

with

names as (
    select * from {{ stored(ref('int_language_names')) }}
),

sides as (
    select
        {{ language_named('names', 'one', 'languages and placed sets') }} as key_a,
        {{ language_named('names', 'other', 'languages and placed sets') }} as key_b
),

pairs as (
    select 1 as preference, * from {{ stored(ref('measure_distances')) }}
    union all by name
    select
        2 + (not s.is_default)::integer as preference,
        p.language as language_a,
        unnest(p.explanations, recursive := true)
    from {{ stored(ref('int_placed_sets')) }} as p
    inner join {{ stored(ref('spaces')) }} as s on p.encoder = s.encoder
),

chosen as (
    select pairs.*
    from pairs
    inner join sides on pairs.language_a = sides.key_a and pairs.language_b = sides.key_b
    qualify preference = min(preference) over ()
),

checked as (
    select
        case
            when (select key_a || key_b from sides) is not null and not exists (from chosen)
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
