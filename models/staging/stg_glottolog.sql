select glottocode, parent, name, level, latitude, longitude, macroarea, iso_639_3
from {{ source('raw', 'glottolog') }}
