select clip_id, noise_dbfs, snr_db, bandwidth_hz, clipped_percent, loudness_lufs
from {{ source('raw', 'acoustics') }}
