with

distances as (
    select encoder, language as set_key, unnest(donors, recursive := true)
    from {{ ref('int_placed_sets') }}
),

codes as (
    select language, list(distinct lower(label)) as labels
    from {{ ref('stg_encoder_labels') }}
    group by language
)

select
    distances.* exclude (name, base_language),
    clips.language,
    clips.speaker,
    clips.person,
    clips.duration_s,
    -- Every way in which a recogniser's list may name the clip's language.
    [lower(clips.language), lower(distances.name), lower(distances.base_language)]
    || coalesce(codes.labels, []) as language_names
from distances
inner join {{ ref('stg_clips') }} as clips using (clip_id)
left join codes on distances.base_language = codes.language
where clips.role = 'reference'
