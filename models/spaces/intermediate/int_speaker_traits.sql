with

cells as (
    select
        encoder,
        language,
        person,
        unnest(
            map_entries(map_concat(coalesce(attributes, map()), map(['gender'], [gender]))),
            recursive := true
        )
    from {{ ref('int_clips') }}
    where is_in_study and person is not null
),

speakers as (
    select
        encoder,
        language,
        person as speaker,
        key as factor,
        min(value) as value,
        min(value) = max(value) as is_constant,
        count(*) as n_clips
    from cells
    where
        value != ''
        and not regexp_full_match(key, 'atlas_.*|sex|lat(itude)?|lo?ng|lon(gitude)?')
    group by all
),

-- A column such as the sentence changes from one of a speaker's clips to the next.
traits as (
    select factor
    from speakers
    group by factor
    having coalesce(avg(is_constant::integer) filter (n_clips > 1), 1) >= 0.9
)

select encoder, language, speaker, factor, value
from speakers
semi join traits using (factor)
where is_constant
