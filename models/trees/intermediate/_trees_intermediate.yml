models:
  - name: int_tree_nodes
    description: One row per encoder, tree and node, with the facts of its tree.
  - name: int_networks
    description: One row per encoder, with its NeighborNet and drawing as nested lists.
