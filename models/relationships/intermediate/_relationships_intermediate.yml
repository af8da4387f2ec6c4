models:
  - name: int_comparable_pairs
    description: >
      The pairs that enter correlations. A shared word list or shared coordinates are no measurement,
      and give NULL. Under the paper recipe a pair needs all three distances.
