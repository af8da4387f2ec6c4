select
    clips.role,
    clip_id,
    clips.language,
    columns('noise_dbfs|snr_db|bandwidth_hz|clipped_percent|loudness_lufs'),
    -- Words that were joined have no melody or rhythm of their own.
    case
        when
            clips.preparation != 'joined'
            then columns('^((pitch|syllables|voiced|pause|rhythm)_.*)')
    end as "\1"  -- noqa: RF05
from {{ ref('stg_clips') }} as clips
inner join {{ ref('stg_acoustics') }} using (clip_id)
order by clips.role desc, clips.language asc, clip_id asc
