{{ config(
    materialized='table_function',
    parameters=[
        'target', 'hours := 2', 'languages := null', 'encoder := null', 'warehouse := null',
    ],
    persist_docs={'relation': false, 'columns': false},
) }}

with

names as (
    select * from {{ stored(ref('int_language_names')) }}
),

set_names as (
    select * from names where role = 'set'
),

-- Columns are renamed here because the parameter `encoder` would shadow them.
sets (set_key, encoder_name, is_default) as (
    select p.language, p.encoder, s.is_default
    from {{ stored(ref('placed_sets')) }} as p
    inner join {{ stored(ref('spaces')) }} as s on p.encoder = s.encoder
),

chosen as (
    select set_key, encoder_name
    from sets
    where
        set_key = {{ language_named('set_names', 'target', 'sets of the last build') }}
        and coalesce(encoder_name = encoder::varchar, true)
    order by is_default desc, encoder_name asc
    limit 1
),

given as (
    select unnest(languages::varchar[]) as label
),

-- A recogniser that knows a language knows its varieties, and may know some that are not here.
allowed as (
    select names.language
    from names
    inner join given
        on names.spelling = given.label or names.folded = {{ folded('given.label') }}
    where names.role = 'reference'
),

donors as (
    select d.*
    from {{ stored(ref('int_donor_clips')) }} as d
    inner join chosen on d.set_key = chosen.set_key and d.encoder = chosen.encoder_name
    where languages is null or d.language in (from allowed)
),

checked as (
    select
        case
            when not hours > 0 then error('Give hours := a number above 0.')
            when not exists (from chosen)
                then error(concat(
                    'No placed set ', target, ' here. The table `placed_sets` lists them, ',
                    'and `isophone build` adds those placed since the last build.'
                ))
            when not exists (from donors)
                then error(concat(
                    'There is no reference audio',
                    case when languages is not null then ' in these languages' end,
                    '. An atlas has none: add yours with `isophone ingest audio`, and build again.'
                ))
            else true
        end as is_valid
),

-- A speaker gives a tenth of the hours, and a further tenth only once every speaker has.
turns as (
    select
        *,
        floor((sum(duration_s) over own - duration_s) / (hours * 360)) as turn
    from donors
    window own as (partition by coalesce(person, clip_id) order by distance, clip_id)
),

taken as (
    select *
    from turns
    qualify sum(duration_s) over (order by turn, distance, clip_id) <= hours * 3600
)

select
    row_number() over (order by taken.distance, taken.clip_id) as rank,
    taken.clip_id,
    taken.language,
    taken.speaker,
    taken.distance,
    taken.duration_s,
    spans.path,
    taken.encoder
from checked
left join taken on checked.is_valid
left join {{ stored(ref('clip_spans')) }} as spans
    on taken.clip_id = spans.clip_id and spans.position = 1
where checked.is_valid and taken.clip_id is not null
order by rank
