with

-- An override can say which known language a label of the user's stands for.
spoken as (
    select
        languages.language, coalesce(facts.base_language, languages.base_language) as base_language
    from {{ ref('stg_languages') }} as languages
    cross join {{ ref('int_settings') }} as settings
    left join {{ ref('int_language_facts') }} as facts
        on languages.language = facts.language and settings.unit = 'language'
),

clips as (
    select
        clips.*,
        persons.person,
        clips.predicted_language in (clips.spoken_language, spoken.base_language) as is_recognised,
        exists(
            select 1
            from {{ ref('stg_encoder_labels') }} as labels
            where
                labels.encoder = clips.encoder
                and labels.language in (clips.spoken_language, spoken.base_language)
        ) as has_label
    from {{ ref('clips') }} as clips
    inner join {{ ref('int_clips') }} as persons using (encoder, role, clip_id)
    inner join spoken on clips.spoken_language = spoken.language
    where clips.status not in ('placed', 'not in the study')
)

select
    encoder,
    language,
    count(*) as n_clips,
    count(*) filter (is_used) as n_used_clips,
    nullif(count(distinct person), 0) as n_speakers,
    round(sum(duration_s), 3) as duration_s,
    bool_or(is_used) as is_analysed,
    case when count(predicted_language) > 0 then bool_and(has_label) end as is_trained,
    avg(is_recognised::integer) filter (has_label) as accuracy_before_filter,
    avg(is_recognised::integer) filter (
        has_label and status in ('used', 'over the cap')
    ) as accuracy_after_filter
from clips
group by all
order by encoder, language
