select encoder, position, label, language, class_vector
from {{ source('raw', 'encoder_labels') }}
