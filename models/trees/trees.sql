select encoder, tree, kind, n_leaves as n_languages, n_replicates, sample_size
from {{ ref('int_tree_nodes') }}
where parent is null
order by encoder asc, kind desc, tree asc
