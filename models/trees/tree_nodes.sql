select * exclude (kind, n_replicates, sample_size)
from {{ ref('int_tree_nodes') }}
order by encoder, tree, node
