select role, corpus, layout, licence, citation, is_for_placing
from {{ source('raw', 'corpora') }}
