select language, label, name, glottocode, latitude, longitude, asjp_doculect
from {{ source('raw', 'language_overrides') }}
