select path, reason, start_s, end_s, language, corpus, role, encoder
from {{ ref('stg_rejections') }}
order by all
