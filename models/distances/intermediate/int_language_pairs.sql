{{ config(materialized='view') }}

with

facts as (
    select * from {{ ref('int_all_language_facts') }}
),

placed as (
    select distinct language from {{ ref('stg_clips') }} where role = 'query'
),

-- A placed set lies where it was recorded, and does not move the reference of its name.
subjects as (
    select
        facts.* replace (
            coalesce(recorded.latitude, facts.latitude) as latitude,
            coalesce(recorded.longitude, facts.longitude) as longitude
        )
    from facts
    left join {{ ref('int_manifest_places') }} as recorded
        on
            (facts.purpose, facts.language, 'set')
            = ('placement', recorded.language, recorded.purpose)
)

select
    a.purpose,
    a.language as language_a,
    b.language as language_b,
    a.latitude as latitude_a,
    a.longitude as longitude_a,
    a.latitude = b.latitude and a.longitude = b.longitude as shares_coordinates,
    -- Two villages that are only known to be of one language are not 0 km apart.
    case
        when not (shares_coordinates and a.has_borrowed_place and b.has_borrowed_place)
            then {{ great_circle_km('a', 'b') }}
    end as geographic_km,
    -- An isolate is a family of its own.
    case when a.is_genealogical and b.is_genealogical then a.family = b.family end as same_family,
    a.asjp_doculect = b.asjp_doculect as shares_word_list,
    case when not shares_word_list then least(a.asjp_doculect, b.asjp_doculect) end as doculect_a,
    case when not shares_word_list then greatest(a.asjp_doculect, b.asjp_doculect) end
        as doculect_b,
    a.purpose = 'study' and settings.keep_loans as keep_loans
from subjects as a
inner join facts as b on a.purpose = b.purpose
left join placed on a.language = placed.language
cross join {{ ref('int_settings') }} as settings
where case a.purpose when 'study' then a.language < b.language else placed.language is not null end
