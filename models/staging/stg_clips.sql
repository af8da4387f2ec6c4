select
    role,
    corpus,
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
from {{ source('raw', 'clips') }}
left join {{ ref('stg_speakers') }} as speakers using (corpus, speaker)
