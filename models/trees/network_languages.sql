with

taxa as (
    select encoder, unnest(taxa, recursive := true) from {{ ref('int_networks') }}
)

select encoder, language, position, vertex, x, y, angle
from taxa
inner join {{ ref('network_vertices') }} using (encoder, vertex)
order by encoder, position
