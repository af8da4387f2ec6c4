select * exclude (is_serial)
from {{ source('raw', 'speakers') }}
