models:
  - name: int_measure_pairs
    description: The rows of `measure_distances`, with each pair once.
