select name, version, licence, citation
from {{ source('raw', 'releases') }}
