with

of_references as (
    select
        selection.encoder,
        'reference' as role,
        clips.language,
        clip_id,
        selection.neighbor,
        coalesce(studied.name, selection.neighbor_name) as neighbor_name,
        selection.distance,
        selection.own_distance,
        selection.is_stray
    from {{ ref('int_clip_selection') }} as selection
    inner join {{ ref('int_clips') }} as clips using (encoder, clip_id)
    left join {{ ref('int_language_facts') }} as studied on selection.neighbor = studied.language
    where clips.role = 'reference' and selection.neighbor is not null
),

judged as (
    select * from of_references
    union all by name
    select encoder, 'query' as role, language, unnest(clips, recursive := true)
    from {{ ref('int_placed_sets') }}
)

select encoder, role, language, clip_id, neighbor, neighbor_name, distance, is_stray, own_distance
from {{ ref('clips') }}
left join judged using (encoder, role, language, clip_id)
order by encoder asc, role desc, language asc, clip_id asc
