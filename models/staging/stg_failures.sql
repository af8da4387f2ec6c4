select encoder, clip_id
from {{ source('raw', 'failures') }}
