with

vertices as (
    select encoder, unnest(vertices, recursive := true) from {{ ref('int_networks') }}
)

select * from vertices order by encoder, vertex
