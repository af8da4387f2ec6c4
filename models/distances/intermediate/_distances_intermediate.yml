models:
  - name: int_speech_distances
    description: One row per encoder and unordered pair of languages.
  - name: int_reference_distances
    description: One row per unordered pair of languages, with what does not depend on speech.
  - name: int_fid
    description: >
      One row per encoder and unordered pair of languages. A language paired with itself has the
      score between two sets of its speakers.
  - name: int_language_pairs
    description: One row per unordered pair, with its geography, kinship and word lists.
  - name: int_sample_means
    description: One row per encoder and language, with the mean of its speakers and its noise.
  - name: int_raw_means
    description: One row per encoder and language, with the mean of its used clips' vectors.
  - name: int_products
    description: One row per encoder and ordered pair, with the mean product of different speakers.
  - name: int_samples
    description: One row per encoder and language, with its squared length and any direction.
  - name: int_measured_pairs
    description: >
      The pairs that rankings, trees and correlations are made of. They have an `lda_cosine`, in a
      study whose languages can be told apart.
  - name: int_sample_distances
    description: One row per disjoint sample of the clips, with the upper triangle of its distances.

unit_tests:
  - name: pairs_of_four_languages
    model: int_language_pairs
    given:
      - input: ref('int_language_facts')
        format: sql
        rows: |
          select false as has_borrowed_place, * from (values
              ('a', 0.0, 0.0, 'A', 'Basque', true),
              ('b', 0.0, 180.0, 'B', 'Ainu', true),
              ('c', 90.0, 0.0, null, 'Uralic', true),
              ('d', null, null, 'A', 'Artificial Language', false)
          ) as t (language, latitude, longitude, asjp_doculect, family, is_genealogical)
    expect:
      rows:
        - {language_a: a, language_b: b, doculect_a: A, doculect_b: B, same_family: false}
        - {language_a: a, language_b: c, doculect_a: null, doculect_b: null, same_family: false}
        - {language_a: a, language_b: d, doculect_a: null, doculect_b: null, same_family: null}
        - {language_a: b, language_b: c, doculect_a: null, doculect_b: null, same_family: false}
        - {language_a: b, language_b: d, doculect_a: B, doculect_b: A, same_family: null}
        - {language_a: c, language_b: d, doculect_a: null, doculect_b: null, same_family: null}

  - name: products_are_between_different_speakers
    model: int_products
    given:
      - input: ref('speaker_coordinates')
        format: sql
        rows: |
          select 'e' as encoder, * from (values
              ('a', 'ann', [3, 1]::double[]), ('a', 'bo', [3, -1]),
              ('b', 'cy', [2, 3]), ('b', 'bo', [2, 1]),
              ('c', 'di', [0, 4])
          ) as t (language, speaker, coordinates)
      - input: ref('int_sample_means')
        format: sql
        rows: |
          select 'e' as encoder, 0 as centre_share, * from (values
              ('a', 2, [3, 0]::double[], 1), ('b', 2, [2, 2], 1), ('c', 1, [0, 4], 6)
          ) as t (language, n_speakers, mean, taken_off)
      - input: ref('int_spaces')
        format: sql
        rows: select 'e' as encoder, 1 as voice_noise
    expect:
      rows:
        - {language_a: a, language_b: a, product: 8}  # 3 * 3 - 1 * 1, where the mean has 9
        - {language_a: b, language_b: b, product: 7}
        - {language_a: c, language_b: c, product: 10}  # one speaker: 16, less the noise
        - {language_a: a, language_b: b, product: 6.333333333333333}  # 9, 7 and 3, without bo's 5
        - {language_a: b, language_b: a, product: 6.333333333333333}
        - {language_a: a, language_b: c, product: 0}
        - {language_a: c, language_b: a, product: 0}
        - {language_a: b, language_b: c, product: 8}
        - {language_a: c, language_b: b, product: 8}

  - name: a_distance_is_a_cosine_and_takes_two_directions
    model: int_speech_distances
    given:
      - input: ref('int_products')
        format: sql
        rows: |
          select 'e' as encoder, 0 as covariance, 0 as square_variance, * from (values
              ('a', 'b', 6, 4), ('b', 'a', 6, 0), ('a', 'c', 1, 0), ('c', 'a', 1, 0)
          ) as t (language_a, language_b, product, product_variance)
      - input: ref('int_samples')
        format: sql
        rows: |
          select
              'e' as encoder, 4 as n_speakers, 1 as own_weight, 1e12 as freedom, 1 as axes_factor,
              0 as noise, 0 as taken_off, 0 as axis_noise, 0 as language_noise, 0 as square_error,
              0 as style, *
          from (values ('a', 4, true), ('b', 25, true), ('c', 1, false))
              as t (language, square, has_direction)
      - input: ref('int_centroids')
        format: sql
        rows: select 'e' as encoder, unnest(['a', 'b', 'c']) as language, [1.0, 0] as discriminants
      - input: ref('int_raw_means')
        format: sql
        rows: select 'e' as encoder, unnest(['a', 'b', 'c']) as language, [1.0, 0] as raw_mean
      - input: ref('int_settings')
        format: sql
        rows: select true as correct_noise
    expect:
      rows:  # 1 - 6 / sqrt(4 * 25), and 1.645 standard errors of sqrt(4 / (4 * 25) / 4)
        - {language_a: a, language_b: b, lda_cosine: 0.4, lda_cosine_high: 0.5645}
        - {language_a: a, language_b: c, lda_cosine: null, lda_cosine_high: null}
        - {language_a: b, language_b: c, lda_cosine: null, lda_cosine_high: null}
