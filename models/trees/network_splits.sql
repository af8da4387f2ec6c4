with

splits as (
    select encoder, unnest(splits, recursive := true) from {{ ref('int_networks') }}
),

circles as (
    select encoder, list(language order by position) as circle
    from {{ ref('network_languages') }}
    group by encoder
)

select
    encoder,
    split,
    weight,
    circle[first_position:last_position] as members,
    first_position,
    last_position,
    len(members) in (1, len(circle) - 1) as is_trivial
from splits
inner join circles using (encoder)
order by encoder, split
