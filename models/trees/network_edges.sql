with

edges as (
    select encoder, unnest(edges, recursive := true) from {{ ref('int_networks') }}
)

select edges.*, splits.weight, a.x as x_a, a.y as y_a, b.x as x_b, b.y as y_b
from edges
inner join {{ ref('network_splits') }} as splits using (encoder, split)
inner join {{ ref('network_vertices') }} as a
    on edges.encoder = a.encoder and edges.vertex_a = a.vertex
inner join {{ ref('network_vertices') }} as b
    on edges.encoder = b.encoder and edges.vertex_b = b.vertex
order by edges.encoder, edges.edge
