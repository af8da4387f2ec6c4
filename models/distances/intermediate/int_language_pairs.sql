{{ config(materialized='view') }}

with

facts as (
    select * from {{ ref('int_all_language_facts') }}
),

placed as (
    select distinct language from {{ ref('stg_clips') }} where role = 'query'
)

select
    a.purpose,
    a.language as language_a,
    b.language as language_b,
    {{ great_circle_km('a', 'b') }} as geographic_km,
    -- An isolate is a family of its own.
    case when a.is_genealogical and b.is_genealogical then a.family = b.family end as same_family,
    a.asjp_doculect = b.asjp_doculect as shares_word_list,
    a.latitude = b.latitude and a.longitude = b.longitude as shares_coordinates,
    case when not shares_word_list then least(a.asjp_doculect, b.asjp_doculect) end as doculect_a,
    case when not shares_word_list then greatest(a.asjp_doculect, b.asjp_doculect) end
        as doculect_b,
    a.purpose = 'study' and settings.keep_loans as keep_loans
from facts as a
inner join facts as b on a.purpose = b.purpose
left join placed on a.language = placed.language
cross join {{ ref('int_settings') }} as settings
where case a.purpose when 'study' then a.language < b.language else placed.language is not null end
