{{ config(
    materialized='incremental',
    incremental_strategy='append',
    on_schema_change='append_new_columns',
    pre_hook='{{ isophone.forget_changed() }}',
) }}

with

clips as not materialized (
    {{ not_yet_built(ref('int_used_points')) }}
),

means as (
    {{ speaker_means('clips') }}
)

select means.*, digests.digest
from means
inner join {{ ref('int_sample_digests') }} as digests using (encoder, language)
