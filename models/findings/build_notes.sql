select encoder, relation, note from {{ ref('int_build_notes') }} order by all
