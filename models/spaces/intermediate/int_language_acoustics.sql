select
    clips.encoder,
    clips.language,
    count(*) as n_clips,
    median(acoustics.noise_dbfs) as noise_dbfs,
    median(acoustics.snr_db) as snr_db,
    median(acoustics.bandwidth_hz) as bandwidth_hz,
    median(acoustics.clipped_percent) as clipped_percent,
    median(acoustics.loudness_lufs) as loudness_lufs
from {{ ref('int_clips') }} as clips
inner join {{ ref('int_clip_selection') }} as selection using (encoder, clip_id)
inner join {{ ref('stg_acoustics') }} as acoustics using (clip_id)
where clips.role = 'reference' and selection.status = 'used'
group by clips.encoder, clips.language
