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
    distances.*,
    clips.language,
    clips.speaker,
    clips.person,
    clips.duration_s,
    -- Every way in which a recogniser's list may name the clip's language.
    [lower(clips.language), lower(facts.name), lower(facts.base_language)]
    || coalesce(codes.labels, []) as language_names
from distances
inner join {{ ref('stg_clips') }} as clips using (clip_id)
inner join {{ ref('int_placement_languages') }} as facts on clips.language = facts.language
left join codes on facts.base_language = codes.language
where clips.role = 'reference'
