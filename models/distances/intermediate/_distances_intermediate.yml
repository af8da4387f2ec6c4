models:
  - name: int_speech_distances
    description: One row per encoder and unordered pair of languages.
  - name: int_reference_distances
    description: One row per unordered pair of languages, with what does not depend on speech.
  - name: int_lexical_distances
    description: One row per unordered pair of word lists.
  - name: int_fid
    description: >
      One row per encoder and unordered pair of languages. A language paired with itself has the
      score between two sets of its speakers.
  - name: int_estimates
    description: >
      One row per encoder and unordered pair, with its interval or the reason it has none. Where the
      recipe corrects for noise, it also has the corrected distance and what can be told apart.
  - name: int_language_pairs
    description: >
      One row per unordered pair of the study's languages, and per placed set and language, with
      their geography and kinship and the word lists to compare.
  - name: int_sample_distances
    description: One row per disjoint sample of the clips, with the upper triangle of its distances.

unit_tests:
  - name: pairs_of_four_languages
    model: int_language_pairs
    given:
      - input: ref('int_all_language_facts')
        format: sql
        rows: |
          select 'study' as purpose, false as has_borrowed_place, * from (values
              ('a', 0.0, 0.0, 'A', 'Basque', true),
              ('b', 0.0, 180.0, 'B', 'Ainu', true),
              ('c', 90.0, 0.0, null, 'Uralic', true),
              ('d', null, null, 'A', 'Artificial Language', false)
          ) as t (language, latitude, longitude, asjp_doculect, family, is_genealogical)
      - input: ref('stg_clips')
        format: sql
        rows: select 'reference' as role, 'a' as language
      - input: ref('int_manifest_places')
        rows: []
      - input: ref('int_settings')
        format: sql
        rows: select false as keep_loans
    expect:
      rows:
        - {language_a: a, language_b: b, doculect_a: A, doculect_b: B, same_family: false}
        - {language_a: a, language_b: c, doculect_a: null, doculect_b: null, same_family: false}
        - {language_a: a, language_b: d, doculect_a: null, doculect_b: null, same_family: null}
        - {language_a: b, language_b: c, doculect_a: null, doculect_b: null, same_family: false}
        - {language_a: b, language_b: d, doculect_a: A, doculect_b: B, same_family: null}
        - {language_a: c, language_b: d, doculect_a: null, doculect_b: null, same_family: null}

  - name: lda_cosine_needs_two_axes
    model: int_speech_distances
    given:
      - input: ref('int_centroids')
        format: sql
        rows: |
          select *, raw_centroid as lda_centroid
          from (values ('line'), ('plane'), ('noisy')) as e (encoder),
              (values ('a', [1, 0]::double[]), ('b', [0, 3])) as t (language, raw_centroid)
      - input: ref('int_spaces')
        rows:
          - {encoder: line, n_discriminants: 1}
          - {encoder: plane, n_discriminants: 2}
          - {encoder: noisy, n_discriminants: 2}
      - input: ref('int_estimates')
        rows:
          - {encoder: noisy, language_a: a, language_b: b, corrected: 0.5}
    expect:
      rows:
        - {encoder: line, language_a: a, language_b: b, lda_cosine: null, raw_cosine: 1}
        - {encoder: plane, language_a: a, language_b: b, lda_cosine: 1, raw_cosine: 1}
        - {encoder: noisy, language_a: a, language_b: b, lda_cosine: 0.5, raw_cosine: 1}
