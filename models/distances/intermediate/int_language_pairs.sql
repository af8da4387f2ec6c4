{{ config(materialized='view') }}

select {{ pair_facts('a', 'b') }}
from {{ ref('int_language_facts') }} as a
inner join {{ ref('int_language_facts') }} as b on a.language < b.language
