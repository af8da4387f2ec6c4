select role, corpus, language, source_id, path, container
from {{ source('raw', 'recordings') }}
where source_id is not null
