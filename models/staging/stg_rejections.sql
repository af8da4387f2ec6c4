select path, reason, start_s, end_s, language, corpus, role, encoder
from {{ source('raw', 'rejections') }}
