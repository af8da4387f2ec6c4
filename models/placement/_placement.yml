models:
  - name: placed_sets
    description: >
      The overall result for each set of recordings given to `isophone place`, with one row for each
      encoder and set. `placements` ranks the reference languages for each set.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
    columns:
      - name: language
        description: The label that the set was placed under. It affects no distance or verdict.
      - name: verdict
        description: >
          `close match` if `p_family` is 0.8 or more, `loose match` if it is 0.5 or more, and
          otherwise `nothing close`. Where that cannot be judged, it is `too little audio` (under 20
          seconds), `uncalibrated` (an encoder with no built-in atlas) or `references do not
          differ`.
      - name: p_family
        description: >
          The probability that the set is of the nearest reference language's family, or branch of
          Indo-European. NULL where there is no such verdict, or nothing was ranked.
      - name: summary
        description: The verdict in a few plain sentences.
      - name: caveats
        description: >
          A list of sentences on what limits this result, such as a poor recording or few clips.
      - name: notes
        description: >
          A list of further sentences, which need not bear on the answer. `place --details` prints
          them.
      - name: percentile
        description: >
          The share of the reference languages, from 0 to 1, whose nearest neighbour is nearer than
          the set's. Lower means a closer match. NULL if there are under ten reference languages or
          they do not differ.
      - name: n_strays
        description: >
          How many of its `n_clips` do not belong with the rest, and are left out of its distances.
          `clip_neighbors` lists them. NULL if there are under three reference languages.
      - name: latitude
        description: >
          With `longitude`, where the set's manifest says it was recorded, to the nearest half
          degree, or else where the language that its label names is spoken. NULL if neither is
          known.
      - name: space
        description: The name of the space that the set was measured in, as in `spaces.name`.
      - name: basis
        description: >
          What the set was compared with. It is `reference audio`, or `class vectors` (the encoder's
          own stored vector for each language) if there are under three reference languages. NULL if
          nothing could be ranked.

  - name: placements
    description: >
      The reference languages, ranked by how much each placed set sounds like them. There is one row
      for each encoder, set (`language`) and reference language (`neighbor`). The references are the
      warehouse's and the atlas's, and the recipe is the default one whatever the build's settings.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language, neighbor]}}
      - isophone.in_ranges:
          arguments:
            ranges:
              distance: ["coalesce(distance_low, 0)", "coalesce(distance_high, 2)"]
              p_nearest: [0, 1]
              fid: [0, null]
    config: {contract: {enforced: true}}
    columns:
      - {name: language, data_type: varchar}
      - {name: rank, data_type: integer}
      - {name: neighbor, data_type: varchar}
      - name: distance
        data_type: double
        description: >
          The default `lda_cosine` between the set and the reference language. Where
          `placed_sets.basis` is `class vectors`, it is 1 minus `cosine_similarity` instead.
      - name: distance_low
        data_type: double
        description: >
          The lower end of a 90% interval for `distance`, which allows for other speakers having
          been recorded. `distance_high` is the upper end. Both are NULL for a ranking of class
          vectors.
      - {name: distance_high, data_type: double}
      - name: p_nearest
        data_type: double
        description: >
          The probability that this reference language is the nearest one, as the share of 500 draws
          of the sampling error in which it comes first. NULL for a ranking of class vectors.
      - name: cosine_similarity
        data_type: double
        description: >
          The cosine between the set's mean vector and the reference language's mean or class
          vector, as in Dang et al. It runs from -1 to 1, higher means more alike, and it is not
          corrected for noise.
      - name: fid
        data_type: double
        description: >
          The Fréchet distance (FID) between samples of `fid_sample_size` clips from the set and
          from the reference language. Lower means more alike. NULL if either has fewer than 10
          clips, or for a ranking of class vectors.
      - name: fid_floor
        data_type: double
        description: >
          The FID between two samples of the reference language that share no speaker, which shows
          how large `fid` is even within one language. NULL if `fid` is NULL, or if too few of the
          language's clips have known speakers.
      - {name: fid_sample_size, data_type: integer}
      - {name: neighbor_name, data_type: varchar}
      - {name: family, data_type: varchar}
      - {name: subfamily, data_type: varchar}
      - name: is_trained
        data_type: boolean
        description: Whether the reference language is one that the encoder was trained to identify.
      - name: same_family
        data_type: boolean
        description: >
          Whether the set's language and the reference language are in one family. This column,
          `lexical_ldnd` and `geographic_km` are NULL unless the set's label names a known language.
      - {name: lexical_ldnd, data_type: double}
      - {name: geographic_km, data_type: double}
      - name: neighbor_clips
        data_type: integer
        description: >
          The number of clips that the reference language rests on. `neighbor_duration_s` is their
          length, `neighbor_speakers` the number of their known speakers, and `neighbor_corpora` the
          corpora that they come from. All are NULL for a ranking of class vectors.
      - {name: neighbor_speakers, data_type: integer}
      - {name: neighbor_duration_s, data_type: double}
      - {name: neighbor_corpora, data_type: varchar}
      - name: neighbor_latitude
        data_type: double
        description: With `neighbor_longitude`, where the reference language is spoken.
      - {name: neighbor_longitude, data_type: double}
      - name: space_size
        data_type: integer
        description: The number of reference languages that were ranked for the set.
      - {name: encoder, data_type: varchar}

  - name: set_distances
    description: >
      How different the placed sets sound from each other, without their strays. There is one row
      for each encoder and ordered pair of sets.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {distance: [distance_low, distance_high]}}}
    columns:
      - name: distance
        description: >
          From 0 (alike) to 2, measured as `placements.distance` is. `distance_low` and
          `distance_high` bound its 90% interval.
      - name: space_size
        description: The number of reference languages.

  - name: clip_neighbors
    description: >
      What each clip sounds like, and whether it belongs with the other clips of its label. There is
      one row for each row of `clips`, and `clip_spans` says where to listen.
    columns:
      - name: neighbor
        description: >
          The language that the clip is nearest to, among the references or the study's languages
          and the atlas's. It may be a reference clip's own language, unless the clip is a stray.
          NULL for a clip that is not analysed.
      - name: distance
        description: >
          The cosine distance from the clip to that language, from 0 to 2. One clip is noisy, so
          this is larger than a distance between languages.
      - name: is_stray
        description: >
          Whether the clip is so unlike the others of its label that it is probably another
          language, or no ordinary speech. A stray counts in no placement, and in no distance of the
          default recipe.
      - name: own_distance
        description: >
          The cosine distance from the clip to the rest of its own language or set. The most typical
          clip has the least.

  - name: nearest_clips
    description: >
      `nearest_clips('my set', hours := 2, languages := null, encoder := null)` gives that many
      hours of your reference audio, nearest to a placed set and spread over speakers, with one row
      for each clip. `languages` is a list of codes, names or families to keep to. Strays, the set's own audio
      and atlases, which have no audio, are left out.

  - name: placement_maps
    description: >
      The points of a t-SNE map of each placed set and its ten nearest languages, with one row for
      each clip drawn. The map shows only which clips are neighbours. Its axes and longer distances
      have no meaning.
    columns:
      - name: neighbor
        description: >
          The reference language that the clip belongs to. NULL for the placed set's own clips.

  - name: language_confusions
    description: >
      Which languages the encoder's own classifier takes the clips for. There is one row for each
      encoder, language or placed set, and `predicted_language` that was the top guess for at least
      one of its clips.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, role, language, predicted_language]}}
      - isophone.in_ranges:
          arguments: {ranges: {rate: [0, 1], mean_probability: [0, 1], base_rate: [0, 1]}}
    columns:
      - name: role
        description: >
          `reference` for a language of the study, or `query` for a placed set.
      - name: rate
        description: >
          The share of the language's clips, from 0 to 1, for which `predicted_language` is the
          encoder's top guess.
      - name: mean_probability
        description: >
          The probability that the encoder gives to `predicted_language`, averaged over all the
          language's clips.
      - name: base_rate
        description: >
          How often the encoder wrongly guesses `predicted_language` in general, as its mean `rate`
          over the other reference languages, including the atlas's. A `rate` says little unless it
          is well above this. NULL if there are no other references.
      - name: is_own_label
        description: >
          Whether `predicted_language` is the language that the clips are labelled with, so that the
          guess is correct.

  - name: explain_pair
    description: >
      `explain_pair('fin', 'Hungarian')` gives the rows of `measure_distances` for two languages of the
      study, with the most alike first. It also takes a placed set and one of its ten nearest
      references, which are then judged against all pairs of the references. It shows what goes with
      their likeness in speech, and not what causes it.
