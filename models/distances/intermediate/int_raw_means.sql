{{ config(
    materialized='incremental',
    incremental_strategy='append',
    on_schema_change='append_new_columns',
    pre_hook='{{ isophone.forget_changed() }}',
) }}

with

clips as (
    {{ not_yet_built(ref('int_used_vectors')) }}
),

-- `with_means` would be quicker, but holds all of a language's vectors at once.
cells as (
    select
        encoder,
        language,
        part * len(vector) + generate_subscripts(vector, 1) as dimension,
        unnest(vector) as x
    from clips
),

means as (
    select encoder, language, dimension, avg(x) as x from cells group by all
)

select encoder, language, digests.digest, list(means.x order by means.dimension) as raw_mean
from means
inner join {{ ref('int_sample_digests') }} as digests using (encoder, language)
group by all
