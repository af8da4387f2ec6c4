select doculect, concept, synonym, form, is_loan
from {{ source('raw', 'asjp_forms') }}
