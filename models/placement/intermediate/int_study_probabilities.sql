{{ config(materialized='view') }}

select encoder, clip_id, clips.language, clips.person, predictions.probabilities as vector
from {{ ref('stg_predictions') }} as predictions
inner join {{ ref('int_clips') }} as clips using (encoder, clip_id)
where clips.is_in_study
