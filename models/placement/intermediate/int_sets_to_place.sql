with

placed_clips as (
    select language, clip_id from {{ ref('stg_clips') }} where role = 'query'
),

outcomes as (
    select encoder, clip_id, true as is_embedded from {{ ref('stg_embeddings') }}
    union all
    select encoder, clip_id, false as is_embedded from {{ ref('stg_failures') }}
),

sizes as (
    select language, count(distinct clip_id) as n_clips from placed_clips group by language
),

-- Part of a set must not pass for the whole.
finished as (
    select encoder, language
    from placed_clips
    inner join outcomes using (clip_id)
    inner join sizes using (language)
    group by encoder, language, n_clips
    having bool_or(is_embedded) and count(distinct clip_id) = n_clips
),

spans as (
    select role, language, clip_id, unnest(spans, recursive := true) from {{ ref('stg_clips') }}
),

reference_spans as (
    select * from spans where role = 'reference'
),

shared_audio as (
    select
        placed.language,
        list(distinct placed.source_id) as source_ids,
        list(distinct reference.clip_id) filter (reference.clip_id is not null) as shared_clip_ids
    from spans as placed
    left join reference_spans as reference
        on
            placed.source_id = reference.source_id
            and coalesce(placed.end_s > reference.start_s, true)
            and coalesce(placed.start_s < reference.end_s, true)
            -- A span with no channel is the mix of them all.
            and coalesce(placed.channel = reference.channel, true)
    where placed.role = 'query'
    group by placed.language
)

select
    encoder,
    language,
    languages.name,
    coalesce(shared_audio.source_ids, []) as source_ids,
    coalesce(shared_audio.shared_clip_ids, []) as shared_clip_ids
from finished
inner join {{ ref('int_placement_languages') }} as languages using (language)
left join shared_audio using (language)
order by encoder, language
