{{ config(
    materialized='table_function',
    parameters=[
        'k := null', 'height := null', "tree := 'overall'", 'encoder := null', 'warehouse := null',
    ],
    persist_docs={'relation': false, 'columns': false},
) }}

with

-- Columns are renamed here because the parameters would shadow them.
nodes (encoder_name, node, parent, level, members, n_leaves) as (
    select n.encoder, n.node, n.parent, n.height, n.members, n.n_leaves
    from {{ stored(ref('tree_nodes')) }} as n
    inner join {{ stored(ref('spaces')) }} as s on n.encoder = s.encoder
    where n.tree = tree and (s.encoder = encoder::varchar or (encoder is null and s.is_default))
),

checked as (
    select
        case
            when (k is null) = (height is null) or k::integer < 1
                then error('Give either k := a number of clusters or height := a distance.')
            when not exists (from nodes)
                then error(concat(
                    'No tree ', tree, ' for this encoder. The table `trees` lists them.'
                ))
            else true
        end as is_valid
),

cut as (
    select node
    from nodes
    where n_leaves > 1
    qualify row_number() over (order by level desc, node asc) < k::integer or level > height::double
),

clusters as (
    select encoder_name, members, row_number() over (order by node) as cluster
    from nodes
    where node not in (from cut) and (parent is null or parent in (from cut))
),

assigned as (
    select encoder_name, cluster, unnest(members) as language from clusters
)

select assigned.language, assigned.cluster, l.name, l.subfamily, assigned.encoder_name as encoder
from checked
left join assigned on checked.is_valid
left join {{ stored(ref('languages')) }} as l on assigned.language = l.language
where checked.is_valid
order by assigned.cluster, assigned.language
