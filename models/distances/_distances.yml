models:
  - name: language_distances
    description: One row per encoder and ordered pair of different languages, in both directions.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language_a, language_b]}}
      - isophone.in_ranges:
          arguments:
            ranges:
              lda_cosine: [0, 2]
              lda_cosine_low: [0, lda_cosine]
              lda_cosine_high: [lda_cosine, 2]
              raw_cosine: [0, 2]
              fid: [0, null]
              geographic_km: [0, 20016]
              lexical_ldnd: [0, 2]
    columns:
      - name: lda_cosine
        description: >
          Cosine distance between centroids in the LDA space, 0 to 2. The default recipe takes the
          sampling noise out of it.
      - {name: lda_cosine_low, description: Lower end of a 90% interval over speakers.}
      - {name: lda_cosine_high, description: Its upper end.}
      - {name: raw_cosine, description: "Cosine distance between the plain mean vectors: 1 - similarity."}
      - {name: fid, description: Fréchet distance between samples of `fid_sample_size` raw vectors.}
      - {name: fid_floor, description: "Median FID of a language against itself, with other speakers."}
      - {name: geographic_km, description: Great-circle distance between the two points.}
      - {name: lexical_ldnd, description: "ASJP's LDND: near 1 for unrelated vocabulary."}
      - {name: n_shared_concepts, description: The concepts that both word lists have.}
      - {name: same_family, description: "False for two isolates; NULL if unknown or not genealogical."}
      - {name: space_size, description: The number of languages that `lda_cosine` is relative to.}
      - {name: note, description: "Why a distance or an interval is NULL, or says little."}

  - name: nearest_languages
    description: >
      Table macro: `nearest_languages('fin', k := 5, encoder := 'whisper-base')` ranks a language's
      neighbours by `lda_cosine`. It takes a key or a name from `languages`.

  - name: neighbor_profiles
    description: One row per encoder, language and number of nearest neighbours, from 1 to all.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {mean_distance: [0, lda_cosine + 1e-9]}}}
    columns:
      - {name: mean_distance, description: Mean `lda_cosine` to the `n_neighbors` nearest languages.}
      - {name: neighbor, description: The furthest of them.}
      - {name: lda_cosine, description: The distance to `neighbor`.}

  - name: closest_pairs
    description: One row per encoder and unordered pair at or below the 5th percentile of `lda_cosine`.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language_a, language_b]}}
    columns:
      - {name: rank, description: 1 for the closest pair.}
      - {name: same_subfamily, description: "Like `same_family`, with Indo-European split into its branches."}

  - name: sample_size_stability
    description: >
      One row per encoder, language and sample size. The clips are dealt into disjoint samples, and
      the space is refitted on each.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {correlation: [-1, 1], n_samples: [2, 10]}}}
    columns:
      - {name: sample_size, description: Clips of each language in a sample.}
      - {name: correlation, description: "Mean r between two samples' distances from this language to the others."}
      - {name: n_languages, description: The languages with enough clips to take part.}
