{{ config(materialized='view') }}

select
    predictions.encoder,
    clips.role,
    clips.language,
    clip_id,
    clips.person,
    predictions.probabilities as vector
from {{ ref('stg_clips') }} as clips
inner join {{ ref('stg_predictions') }} as predictions using (clip_id)
