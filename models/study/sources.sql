with

settings as (
    select settings, unnest(json_keys(settings)) as name from {{ ref('int_settings') }}
)

select distinct 'corpus' as kind, corpus as name, layout as version, licence, citation
from {{ ref('stg_corpora') }}
union all
select 'encoder', encoder, concat_ws(' ', checkpoint, fingerprint), licence, citation
from {{ ref('int_encoders') }}
union all
-- An encoder's atlas shapes its space and its placements, even when it is not ingested.
select 'atlas', encoders.encoder || ' atlas', 'built in', atlases.licence, atlases.citation
from {{ ref('int_encoders') }} as encoders
inner join {{ ref('stg_atlases') }} as atlases using (atlas)
union all
select 'reference', name, version, licence, citation
from {{ ref('stg_releases') }}
union all
select 'measure', measure, digest, licence, citation
from {{ ref('int_measures') }}
union all
select 'software', 'isophone', isophone_version, 'Apache-2.0', null
from {{ ref('int_settings') }}
union all
select 'setting', name, settings ->> name, null, null
from settings
order by kind, name
