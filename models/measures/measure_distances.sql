{{ config(materialized='view') }}

select * from {{ ref('int_measure_pairs') }}
union all
select * replace (language_b as language_a, language_a as language_b)
from {{ ref('int_measure_pairs') }}
