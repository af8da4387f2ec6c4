with

components as (
    select
        encoder,
        language,
        part * len(vector) + generate_subscripts(vector, 1) as dimension,
        unnest(vector) as component
    from {{ ref('int_used_vectors') }}
),

means as (
    select encoder, language, dimension, avg(component) as component
    from components
    group by all
),

centroids as (
    select encoder, language, list(component order by dimension) as raw_centroid
    from means
    group by all
),

axes as (
    select
        encoder,
        axis,
        weights,
        list_dot_product(centre, weights) as origin
    from (
        select encoder, centre, generate_subscripts(axes, 1) as axis, unnest(axes) as weights
        from {{ ref('int_spaces') }}
    )
),

coordinates as (
    select encoder, language, axis, list_dot_product(raw_centroid, weights) - origin as coordinate
    from centroids
    inner join axes using (encoder)
),

in_space as (
    select encoder, language, list(coordinate order by axis) as lda_centroid
    from coordinates
    group by all
)

select encoder, language, raw_centroid, lda_centroid
from centroids
left join in_space using (encoder, language)
