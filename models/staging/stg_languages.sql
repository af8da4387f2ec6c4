select language, base_language
from {{ source('raw', 'languages') }}
