-- Never stored: only isophone knows where the file is installed.
{{ config(materialized='ephemeral') }}

select measure, kind, digest, licence, citation, entries
from {{ source('built_in', 'measures') }}
