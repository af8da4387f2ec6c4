select *
from (select encoder, unnest(pairs, recursive := true) from {{ ref('int_placed_sets') }})
order by encoder, language_a, distance
