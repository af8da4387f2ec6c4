select encoder, fingerprint, checkpoint, vector_names, licence, citation, position
from {{ source('raw', 'encoders') }}
