models:
  - name: trees
    description: >
      The trees that group the languages by how they sound, with one row for each encoder and tree.
      `tree_nodes` has their branches.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, tree]}}
    columns:
      - name: tree
        description: >
          The tree's name: `overall`, `consensus`, or the name of a family or subfamily with five or
          more languages.
      - name: kind
        description: >
          How the tree was made. An `overall` tree clusters all the languages by average linkage
          (UPGMA) on `lda_cosine`, and a `family` tree does so for one family or subfamily. A
          `consensus` tree combines the trees of several small samples of clips.
      - name: n_replicates
        description: >
          The number of replicate trees that `tree_nodes.support` is counted over. NULL if no branch
          of the tree has support.
      - name: sample_size
        description: >
          The number of clips of each language in each sample behind the consensus tree. NULL for
          other trees.

  - name: tree_nodes
    description: >
      The structure of each tree in `trees`, with one row for each encoder, tree and node. A node is
      either a leaf, which is one language, or a group of languages.
    data_tests:
      - isophone.in_ranges:
          arguments: {ranges: {height: [0, 2], branch_length: [0, 1], support: [0, 1]}}
    columns:
      - name: node
        description: >
          The node's number within its tree, from 0 for the root. Parents are numbered before their
          children, and leaves in the order in which they are drawn.
      - name: parent
        description: The number of the node directly above this one. NULL for the root.
      - name: language
        description: The language at this leaf. NULL if the node is not a leaf.
      - name: height
        description: >
          The mean `lda_cosine` between the languages of the branches that the node joins. It is 0
          for a leaf, and is never below a child's height.
      - name: branch_length
        description: >
          The length of the branch up to the parent, which is half the difference in `height`. The
          path between two leaves therefore adds up to the height at which they join. NULL for the
          root.
      - name: position
        description: >
          Where to draw the node along the row of leaves. The leaves are at 1, 2, 3 and so on, and
          any other node is at the mean of its children's positions.
      - name: members
        description: >
          The list of languages at or below the node, in the order in which they are drawn.
      - name: support
        description: >
          The share of the replicate trees, from 0 to 1, in which exactly these languages form a
          group. NULL for leaves and the root. Under the paper recipe only the consensus tree has
          it.

  - name: tree_agreement
    description: >
      How well each tree agrees with Glottolog's genealogical classification, judged on triplets of
      languages. There is one row for each encoder and tree that can be compared.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {permutation_p: [0, 1], agreement: [0, 1]}}}
    columns:
      - name: permutation_p
        description: >
          The one-sided p value for `agreement` being higher than chance, found by shuffling the
          languages among the tree's leaves.
      - name: agreement
        description: >
          Of the triplets in which Glottolog puts two languages closer to each other than to the
          third, the share in which the tree pairs the same two, from 0 to 1.
      - name: chance_agreement
        description: >
          The mean `agreement` when the leaves are shuffled. It is about 1/3, or less if some nodes
          of the tree have more than two branches.
      - name: n_triplets
        description: >
          The number of triplets that `agreement` is counted over. A large tree is judged on a
          random sample of at most 100,000.
      - name: n_languages
        description: >
          The number of the tree's languages that Glottolog classifies by descent. Only these are
          compared.

  - name: language_clusters
    description: >
      A table macro that cuts a tree into clusters and returns each language with its cluster's
      number. Ask for a number of clusters with `language_clusters(k := 6)`, or cut at a value of
      `lda_cosine` with `language_clusters(height := 0.9)`. Clusters are numbered in the order in
      which they are drawn. The optional `tree` and `encoder` choose a tree other than the default
      encoder's overall one.

  - name: leave_one_out
    description: >
      Which languages change place in the overall tree when another language is left out and the
      tree is made again. There is one row for each encoder, language left out (`left_out`) and
      language that moves.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, left_out, language]}}
    columns:
      - name: sisters_before
        description: >
          The languages on the branch that this language first joins in the original tree, ignoring
          `left_out`.
      - name: sisters_after
        description: >
          The languages on the branch that this language first joins in the tree that is made
          without `left_out`.
      - name: overlap
        description: >
          The number of languages in both lists of sisters, divided by the number in either (the
          Jaccard index). Only languages with an overlap below 0.5 count as having moved and are
          listed.

  - name: networks
    description: >
      A summary of the NeighborNet made from `lda_cosine`, a network that can show conflicting
      groupings where a tree cannot. There is one row for each encoder.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {fit: [0, 1]}}}
    columns:
      - name: fit
        description: >
          How well the network reproduces the distances, from 0 to 1, where 1 is exact. It is 1
          minus the ratio of the sum of squared errors to the sum of squared distances.
      - name: is_tree
        description: >
          Whether no two splits conflict, so that the network is a tree and its drawing has no
          boxes.

  - name: network_languages
    description: >
      Where each language is drawn in the NeighborNet, with one row for each encoder and language.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
    columns:
      - name: position
        description: >
          The language's place in the order of languages around the network, counted from 1.
      - name: vertex
        description: The number of the point in `network_vertices` at which the language is drawn.
      - name: angle
        description: >
          The direction, in radians, in which the language's label should point away from the
          network.

  - name: network_splits
    description: >
      The splits that make up the NeighborNet. A split divides the languages into two groups, and
      there is one row for each encoder and split whose weight is above zero.
    columns:
      - name: weight
        description: >
          How much the split adds to the network's distance between any two languages on opposite
          sides of it, in units of `lda_cosine`.
      - name: members
        description: >
          The languages on one side of the split. It is the side that does not hold the language at
          position 1 in `network_languages`.
      - name: first_position
        description: The `position` in `network_languages` of the first language in `members`.
      - name: last_position
        description: The `position` in `network_languages` of the last language in `members`.
      - name: is_trivial
        description: Whether the split only sets a single language apart from all the others.

  - name: network_vertices
    description: >
      The points for drawing the outline of the NeighborNet, with one row for each encoder and
      vertex. `x` and `y` are in units of `lda_cosine`.

  - name: network_edges
    description: >
      The lines for drawing the outline of the NeighborNet, with one row for each encoder and edge.
      An edge runs from (`x_a`, `y_a`) to (`x_b`, `y_b`).
    data_tests:
      - isophone.holds:
          arguments: {condition: "abs(sqrt((x_a - x_b) ^ 2 + (y_a - y_b) ^ 2) - weight) < 1e-9"}
    columns:
      - name: split
        description: The number of the split in `network_splits` that the edge stands for.
      - name: weight
        description: >
          The length of the edge, which is the weight of its split, in units of `lda_cosine`.
