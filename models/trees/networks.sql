select encoder, len(taxa) as n_languages, len(splits) as n_splits, fit, is_tree
from {{ ref('int_networks') }}
order by encoder
