models:
  - name: int_placed_sets
    description: One row per encoder and placed set, with its ranking and its map as lists.
  - name: int_donor_clips
    description: One row per placed set and reference clip that has audio and is no stray.
