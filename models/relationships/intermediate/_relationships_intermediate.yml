models:
  - name: int_comparable_pairs
    description: >
      The pairs that enter correlations. They have all three distances, and share neither a word
      list nor coordinates, which would put them at a distance that is no measurement.
