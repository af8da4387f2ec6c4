models:
  - name: int_placed_sets
    description: One row per encoder and placed set, with its ranking and its map as lists.
  - name: int_study_probabilities
    description: The probabilities of the encoder's labels for each reference clip in the study.
  - name: int_placement_languages
    description: One row per language that a placement can meet, with its facts.
  - name: int_placement_vectors
    description: Each clip's default vector, placed or not, in one `part` or two.
  - name: int_placement_probabilities
    description: The same clips, with the probabilities of the encoder's labels as their vector.
  - name: int_sets_to_place
    description: >
      One row per encoder and placed set that it has finished embedding, with the reference clips
      that hold the set's own audio.
  - name: int_placement_neighbors
    description: >
      One row per set to place and language, with what is known of the two apart from their sound.
  - name: int_donor_clips
    description: One row per placed set and reference clip that has audio and is no stray.
