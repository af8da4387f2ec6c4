select measure, kind, digest, licence, citation, entries
from {{ source('raw', 'measures') }}
