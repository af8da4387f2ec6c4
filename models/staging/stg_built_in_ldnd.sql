-- Never stored: only isophone knows where the file is installed.
{{ config(materialized='ephemeral') }}

select doculect_a, doculect_b, ldnd, n_concepts, ldnd_with_loans, n_concepts_with_loans
from {{ source('built_in', 'ldnd') }}
