select
    clip_id,
    noise_dbfs,
    snr_db,
    bandwidth_hz,
    clipped_percent,
    loudness_lufs,
    pitch_range_semitones,
    pitch_movement_semitones_per_s,
    syllables_per_s,
    voiced_percent,
    pause_percent,
    rhythm_modulation_hz,
    rhythm_contrast_db
from {{ source('raw', 'acoustics') }}
