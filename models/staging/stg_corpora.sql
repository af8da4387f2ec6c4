select role, corpus, layout, licence, citation
from {{ source('raw', 'corpora') }}
