select role, corpus, layout, is_for_placing
from {{ source('raw', 'corpora') }}
