{{ config(materialized='view') }}

with

used as (
    select encoder, clip_id from {{ ref('int_clip_selection') }} where status = 'used'
)

select vectors.*
from {{ ref('int_study_vectors') }} as vectors
semi join used using (encoder, clip_id)
