select doculect, iso_639_3, glottocode, n_concepts
from {{ source('raw', 'asjp_doculects') }}
