models:
  - name: trees
    description: One row per encoder and tree. `tree_nodes` has their branches.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, tree]}}
    columns:
      - {name: tree, description: "`overall`, `consensus`, or a family or subfamily with five or more languages."}
      - {name: kind, description: "`overall` and `family` are UPGMA on `lda_cosine`; `consensus` sums up trees of small samples."}
      - {name: n_replicates, description: The resamples or samples behind `support`. NULL if there is none.}
      - {name: sample_size, description: Clips of each language in each tree of the consensus.}

  - name: tree_nodes
    description: One row per encoder, tree and node, leaves included.
    data_tests:
      - isophone.in_ranges:
          arguments: {ranges: {height: [0, 2], branch_length: [0, 1], support: [0, 1]}}
    columns:
      - {name: node, description: "0 for the root. Parents come before their children, and leaves in drawing order."}
      - {name: parent, description: NULL for the root.}
      - {name: language, description: NULL unless the node is a leaf.}
      - {name: height, description: Mean `lda_cosine` between the branches that it joins; 0 for a leaf.}
      - {name: branch_length, description: "Half the rise to the parent, so a path between leaves sums to a height."}
      - {name: position, description: "For drawing: 1 to n for leaves, else the mean of the children."}
      - {name: members, description: "The languages below it, in drawing order."}
      - name: support
        description: >
          Share of the replicate trees that have this group. NULL for leaves and the root, and,
          outside the consensus, for a group with a language that has no intervals, or if the
          languages cannot be told apart.

  - name: tree_agreement
    description: One row per encoder and tree, compared with Glottolog's classification.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {permutation_p: [0, 1], agreement: [0, 1]}}}
    columns:
      - {name: permutation_p, description: "One-sided, from shuffling the tree's leaves."}
      - name: agreement
        description: >
          Of the triplets in which Glottolog puts two languages closer than the third, the share
          in which the tree does too.
      - {name: chance_agreement, description: "Its mean over the shuffles: 1/3, or less where the tree is unresolved."}
      - {name: n_triplets, description: "Triplets compared: all, or a sample of 100,000."}
      - {name: n_languages, description: The tree's languages that Glottolog classifies by ancestry.}

  - name: language_clusters
    description: >
      Table macro: `language_clusters(k := 6)` or `language_clusters(height := 0.9)` cuts a tree
      into flat clusters, numbered in drawing order. It also takes `tree` and `encoder`.

  - name: leave_one_out
    description: >
      One row per encoder, language left out, and language that then changes place in the overall
      tree, with the space refitted.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, left_out, language]}}
    columns:
      - {name: sisters_before, description: "The languages it is first joined to, with `left_out` pruned from the tree."}
      - {name: sisters_after, description: The same in the tree made without `left_out`.}
      - {name: overlap, description: Jaccard index of the two. A change of place is one below 0.5.}

  - name: networks
    description: One row per encoder, describing the NeighborNet of `lda_cosine`.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {fit: [0, 1]}}}
    columns:
      - {name: fit, description: "1 less the squared error over the squared distances; 1 is exact."}
      - {name: is_tree, description: "True if no splits conflict, so that the drawing has no boxes."}

  - name: network_languages
    description: One row per encoder and language of the network.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
    columns:
      - {name: position, description: "Its place in the circular order, from 1."}
      - {name: vertex, description: Its vertex in `network_vertices`.}
      - {name: angle, description: "The outward direction for its label, in radians."}

  - name: network_splits
    description: One row per encoder and split of the languages in two that has weight.
    columns:
      - {name: weight, description: What it adds to the distance of each pair that it parts.}
      - {name: members, description: The side without the language at position 1.}
      - {name: first_position, description: Where `members` begins in the circular order.}
      - {name: last_position, description: Where it ends.}
      - {name: is_trivial, description: Whether one side is a single language.}

  - name: network_vertices
    description: One row per encoder and vertex of the network's outline, in units of `lda_cosine`.

  - name: network_edges
    description: One row per encoder and edge of the network's outline, with the coordinates of its ends.
    data_tests:
      - isophone.holds:
          arguments: {condition: "abs(sqrt((x_a - x_b) ^ 2 + (y_a - y_b) ^ 2) - weight) < 1e-9"}
    columns:
      - {name: split, description: Its split in `network_splits`.}
      - {name: weight, description: "That split's weight, which is the edge's length."}
