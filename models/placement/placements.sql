select *
from (
    select language, unnest(ranking, recursive := true), space_size, encoder
    from {{ ref('int_placed_sets') }}
)
order by encoder, language, rank
