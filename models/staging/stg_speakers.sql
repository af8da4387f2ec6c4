select corpus, speaker, person
from {{ source('raw', 'speakers') }}
