with

predictions as (
    select
        predictions.encoder,
        predictions.clip_id,
        labels.label as predicted_label,
        labels.language as predicted_language,
        predictions.top_probability as predicted_probability
    from {{ ref('stg_predictions') }} as predictions
    inner join {{ ref('stg_encoder_labels') }} as labels
        on predictions.encoder = labels.encoder and predictions.top_position = labels.position
),

selection as (
    select *, 'reference' as role from {{ ref('int_clip_selection') }}
)

select
    encoder,
    role,
    clip_id,
    coalesce(clips.language, clips.spoken_language) as language,
    clips.spoken_language,
    clips.corpus,
    clips.speaker,
    clips.gender,
    clips.duration_s,
    clips.preparation,
    clips.n_recordings,
    predictions.predicted_language,
    predictions.predicted_label,
    predictions.predicted_probability,
    selection.silhouette,
    coalesce(selection.status, if(role = 'query', 'placed', 'not in the study')) as status,
    coalesce(selection.status = 'used', false) as is_used,
    clips.attributes
from {{ ref('int_clips') }} as clips
left join selection using (encoder, role, clip_id)
left join predictions using (encoder, clip_id)
order by encoder asc, role desc, language asc, clip_id asc
