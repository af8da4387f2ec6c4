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
        - {language_a: a, language_b: c, doculect_a: A, doculect_b: null, same_family: false}
        - {language_a: a, language_b: d, doculect_a: null, doculect_b: null, same_family: null}
        - {language_a: b, language_b: c, doculect_a: B, doculect_b: null, same_family: false}
        - {language_a: b, language_b: d, doculect_a: B, doculect_b: A, same_family: null}
        - {language_a: c, language_b: d, doculect_a: null, doculect_b: A, same_family: null}
