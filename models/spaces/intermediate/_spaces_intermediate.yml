models:
  - name: int_language_acoustics
    description: The rows of `language_acoustics`.
  - name: int_recording_findings
    description: One row per language and way in which it is recorded worse than the others.
  - name: int_clip_selection
    description: One row per clip of the study, with what it sounds like and whether it is used.
  - name: int_used_vectors
    description: The vectors that pass the outlier filter and the cap.
  - name: int_spaces
    description: One row per encoder, with the centre and axes of its fitted space.
  - name: int_centroids
    description: One row per encoder and language, with its mean vector, raw and in the space.
  - name: int_cohesion
    description: >
      One row per encoder and language, with its two clusters if it has them, and how well two
      halves of its sample agree.

unit_tests:
  - name: centroids_are_means_moved_into_the_space
    model: int_centroids
    given:
      - input: ref('int_used_vectors')
        format: sql
        rows: |
          from (values
              ('e', 'a', 0, [1, 2]::float[]), ('e', 'a', 0, [3, 6]),
              ('e', 'b', 0, [0]), ('e', 'b', 1, [1])
          ) as t (encoder, language, part, vector)
      - input: ref('int_spaces')
        format: sql
        rows: select 'e' as encoder, [1, 1]::double[] as centre, [[0, 2], [1, 0]]::double[][] as axes
    expect:
      format: sql
      rows: |
        from (values ('e', 'a', [2, 4]::double[], [6, 1]::double[]), ('e', 'b', [0, 1], [0, -1]))
        as t (encoder, language, raw_centroid, lda_centroid)
