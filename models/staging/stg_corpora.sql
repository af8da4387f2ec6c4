select
    role,
    corpus,
    layout,
    licence,
    citation,
    is_for_placing,
    layout not in ('atlas', 'embeddings') as has_audio
from {{ source('raw', 'corpora') }}
