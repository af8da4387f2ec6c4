models:
  - name: int_settings
    description: One row, with the recipe's settings completed and checked.
  - name: int_encoders
    description: One row per encoder that has clips, with its atlas and this build's vector.
  - name: int_clips
    description: >
      One row per embedded clip and encoder. From here on `language` is the unit of analysis,
      and `spoken_language` the clip's language.
  - name: int_study_vectors
    description: The vector of each reference clip in the study, in one `part` or two.
