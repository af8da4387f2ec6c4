models:
  - name: language_distances
    description: >
      The distances between languages in speech, geography and vocabulary. There is one row for each
      encoder and pair of different languages, and each pair appears in both orders.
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
    config: {contract: {enforced: true}}
    columns:
      - {name: encoder, data_type: varchar}
      - {name: language_a, data_type: varchar}
      - {name: language_b, data_type: varchar}
      - name: lda_cosine
        data_type: double
        description: >
          How different the two languages sound: 0 is alike, 1 is as different as unrelated
          languages are, and 2 is the most. It is the cosine distance between the means of their
          speakers in the space that `spaces.name` names. The default recipe takes out the sampling
          noise. NULL if it cannot be measured, and `note` then says why.
      - name: lda_cosine_low
        data_type: double
        description: >
          The lower end of a 90% interval for `lda_cosine`, which allows for other speakers having
          been recorded. NULL under the paper recipe.
      - name: lda_cosine_high
        data_type: double
        description: The upper end of that interval.
      - name: raw_cosine
        data_type: double
        description: >
          The cosine distance (1 minus the cosine similarity) between the two languages' mean
          vectors as the encoder gives them, from 0 to 2. It is not corrected for sampling noise.
      - name: fid
        data_type: double
        description: >
          The Fréchet distance (FID) between samples of `fid_sample_size` clips from each language,
          which compares both the mean and the spread of their vectors. It falls as samples grow, so
          read it against `fid_floor`. NULL if a language has fewer than 10 clips.
      - name: fid_floor
        data_type: double
        description: >
          The `fid` to expect where there is no difference of language. It is the median, over the
          languages, of the FID between two samples of one language that share no speaker. NULL if
          no language has enough clips with known speakers for two such samples.
      - {name: fid_sample_size, data_type: integer}
      - name: geographic_km
        data_type: double
        description: >
          The great-circle distance between the two languages' coordinates, in kilometres. NULL if
          either has no coordinates.
      - name: lexical_ldnd
        data_type: double
        description: >
          How different the two languages' ASJP word lists are, as a normalised edit distance
          (LDND). It is 0 for identical words and near 1 for unrelated vocabulary. NULL if a word
          list is missing, or if both languages have the same one.
      - name: n_shared_concepts
        data_type: integer
        description: >
          The number of concepts that both word lists have a word for, on which `lexical_ldnd`
          rests.
      - name: same_family
        data_type: boolean
        description: >
          Whether Glottolog puts both languages in one top-level family. It is false for two
          different isolates. NULL if a family is unknown or is not a group by descent, as with
          pidgins and artificial languages.
      - name: space_size
        data_type: integer
        description: >
          The number of languages that the space was fitted on, which are the atlas's or the
          study's.
      - name: note
        data_type: varchar
        description: Why a distance or interval in this row is NULL.
      - name: says_little
        data_type: boolean
        description: >
          Whether `lda_cosine` is NULL because one of the two cannot be told from the centre of the
          space.
      - name: name_a
        data_type: varchar
        description: The name of `language_a`. `name_b` is that of `language_b`.
      - {name: name_b, data_type: varchar}

  - name: nearest_languages
    description: >
      A table macro that lists the `k` languages that sound most like a given one, nearest first by
      `lda_cosine`. Call it as `nearest_languages('fin', k := 5, encoder := 'whisper-base')`, with
      any code or name of the language. `k` and `encoder` are optional. A sample with no direction
      has no rows.

  - name: neighbor_profiles
    description: >
      How far each language is from its nearest neighbours, which shows whether it is isolated or
      one of a tight group. There is one row for each encoder, language and number of neighbours,
      from one to all the other languages.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {mean_distance: [0, lda_cosine + 1e-9]}}}
    columns:
      - name: mean_distance
        description: The mean `lda_cosine` from the language to its `n_neighbors` nearest languages.
      - name: neighbor
        description: >
          The language at rank `n_neighbors`, which is the furthest one counted in `mean_distance`.
      - name: lda_cosine
        description: >
          The speech distance from the language to `neighbor`, as in `language_distances`.

  - name: closest_pairs
    description: >
      The pairs of languages that sound most alike, which are those at or below the 5th percentile
      of `lda_cosine`. There is one row for each encoder and pair, and each pair appears once.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language_a, language_b]}}
    columns:
      - name: rank
        description: >
          The pair's place in order of `lda_cosine`, where 1 is the encoder's closest pair.
      - name: same_subfamily
        description: >
          Whether both languages are in the same branch of Indo-European or, outside it, in the same
          family. NULL where `same_family` is NULL.

  - name: sample_size_stability
    description: >
      How well the distances repeat from one sample of clips to another. The clips are dealt into
      samples that do not overlap. There is one row for each encoder, language and sample size.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {correlation: [-1, 1], n_samples: [2, 10]}}}
    columns:
      - name: sample_size
        description: The number of clips of each language in one sample.
      - name: correlation
        description: >
          Pearson's r between this language's distances to the others in one sample and in another,
          averaged over all pairs of samples. Near 1, this many clips give a stable result.
      - name: n_languages
        description: The number of languages that have enough clips to be in the samples.
