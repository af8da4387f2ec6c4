models:
  - name: placed_sets
    description: One row per encoder and set of recordings given to `isophone place`.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
    columns:
      - {name: language, description: The set's label. It never affects the result.}
      - name: verdict
        description: >
          `close match`, `loose match`, `nothing close`, `too little audio`, `uncalibrated` or
          `references do not differ`.
      - {name: summary, description: The verdict in plain words.}
      - {name: caveats, description: What limits it.}
      - name: percentile
        description: The share of left-out references that come nearer to their nearest neighbour.
      - {name: basis, description: "`reference audio`, `class vectors`, or NULL if nothing is ranked."}

  - name: placements
    description: >
      One row per encoder, placed set and reference language. The references are the warehouse's
      and the atlas's, fitted by the default recipe whatever the build's settings.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language, neighbor]}}
      - isophone.in_ranges:
          arguments:
            ranges:
              distance: ["coalesce(distance_low, 0)", "coalesce(distance_high, 2)"]
              p_nearest: [0, 1]
              fid: [0, null]
    columns:
      - {name: distance, description: "Cosine distance in the whole whitened space, on the scale of `lda_cosine`."}
      - {name: distance_low, description: "With `distance_high`, a 90% interval for other speakers of the language."}
      - {name: p_nearest, description: The probability that this reference is the nearest.}
      - {name: cosine_similarity, description: "Between the plain mean vectors, as in Dang et al."}
      - {name: fid, description: Between samples of `fid_sample_size` clips. NULL under 10 clips.}
      - {name: fid_floor, description: "The neighbour's FID against itself, with other speakers."}
      - {name: is_trained, description: Whether the encoder has a label for the neighbour.}
      - {name: same_family, description: "NULL, like the next two, unless the set's label is a known language."}
      - {name: space_size, description: The number of languages ranked.}

  - name: placement_maps
    description: >
      One row per clip on the t-SNE map of a placed set and its ten nearest languages. Only which
      points are next to each other means anything.
    columns:
      - {name: neighbor, description: The clip's language; NULL for the placed set's own clips.}

  - name: language_confusions
    description: One row per encoder, language or placed set, and language that it is taken for.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, role, language, predicted_language]}}
      - isophone.in_ranges:
          arguments: {ranges: {rate: [0, 1], mean_probability: [0, 1], base_rate: [0, 1]}}
    columns:
      - {name: role, description: "`reference`, or `query` for a placed set."}
      - {name: rate, description: The share of the language's clips with this as the top label.}
      - {name: mean_probability, description: The label's probability over all the language's clips.}
      - name: base_rate
        description: >
          The label's mean rate on other reference languages, the atlas's included. A catch-all
          label has a high one.
      - {name: is_own_label, description: Whether this is the right answer.}
