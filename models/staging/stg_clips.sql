select
    role,
    corpus,
    -- An atlas is one corpus here, but its clips were recorded for several.
    coalesce({{ attribute('clips', "'atlas_corpus'") }}, corpus) as recorded_in,
    clip_id,
    language,
    speaker,
    speakers.person,
    gender,
    attributes,
    duration_s,
    preparation,
    spans,
    len(recording_ids) as n_recordings
from {{ source('raw', 'clips') }} as clips
natural left join {{ ref('stg_speakers') }} as speakers
