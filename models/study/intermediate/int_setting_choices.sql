{{ config(materialized='view') }}

with

units as (
    select unnest(['language', 'speaker', 'gender', 'corpus']) as unit
    union
    select unnest(map_keys(attributes)) as unit
    from {{ ref('stg_clips') }}
    where role = 'reference'
)

select 'encoder' as setting, null as unit, encoder as choice from {{ ref('stg_encoders') }}
union all
select 'vector' as setting, null as unit, unnest(vector_names) as choice
from {{ ref('stg_encoders') }}
union all
select 'vector' as setting, null as unit, 'both' as choice
from {{ ref('stg_encoders') }}
where len(vector_names) > 1
union all
select 'unit' as setting, null as unit, units.unit as choice from units
union all
select distinct
    'languages' as setting,
    units.unit,
    {{ unit_value('clips', 'units.unit') }} as choice
from {{ ref('stg_clips') }} as clips
cross join units
where clips.role = 'reference' and choice is not null
