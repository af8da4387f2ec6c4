-- Never stored: only isophone knows where the file is installed.
{{ config(materialized='ephemeral') }}

select
    glottocode,
    parent,
    name,
    level,
    latitude::double as latitude,
    longitude::double as longitude,
    macroarea
from {{ source('built_in', 'glottolog') }}
