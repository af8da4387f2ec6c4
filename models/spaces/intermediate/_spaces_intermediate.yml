models:
  - name: int_clip_selection
    description: >
      One row per clip of the study, with what it sounds like and whether it is used, and if so
      its coordinates. Each encoder's first row also describes the space.
  - name: int_spaces
    description: One row per encoder, with its space's name, its usual noise and the tuned numbers.
  - name: int_used_points
    description: The coordinates of the clips that pass the outlier filter and the cap.
  - name: int_used_vectors
    description: The vectors of the same clips, as the encoder gave them.
  - name: int_clip_axes
    description: One row per used clip and method, with its scores on the first five axes.
  - name: int_centroids
    description: >
      One row per encoder and language, with the mean of its clips on the discriminants, and its
      two clusters if it has them.
  - name: int_speaker_traits
    description: >
      One row per speaker and manifest column that is the same in all of a speaker's clips.
  - name: int_sample_digests
    description: One row per encoder and language, with a digest of its used clips' coordinates.
