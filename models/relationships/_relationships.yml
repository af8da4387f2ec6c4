models:
  - name: distance_correlations
    description: >
      One row per encoder and group of pairs: Table 1 of Törö et al. Pearson's r after their
      transforms, which are exp for speech and lexicon and square root for kilometres.
      `mantel_tests` has the p values.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language_group]}}
      - isophone.in_ranges:
          arguments:
            ranges: {emb_geo: [-1, 1], emb_lex: [-1, 1], geo_lex: [-1, 1], emb_geo_lex: [0, 1]}
    columns:
      - name: language_group
        description: >
          A family or subfamily with six or more languages, one of your `groups`, `Overall`, or its
          related or unrelated pairs.
      - &emb_geo {name: emb_geo, description: Speech distance against geography.}
      - &emb_lex {name: emb_lex, description: Speech distance against vocabulary.}
      - &emb_geo_lex
        name: emb_geo_lex
        description: Square root of adjusted R² for speech ~ geography * lexicon.
      - {name: geo_lex, description: Geography against vocabulary.}

  - name: dimension_correlations
    description: >
      One row per encoder and number of leading axes, and one for the raw vectors: the
      overall correlations of `distance_correlations` with distances on only those axes.
    data_tests:
      - isophone.in_ranges:
          arguments: {ranges: {emb_geo: [-1, 1], emb_lex: [-1, 1], emb_geo_lex: [0, 1]}}
    columns:
      - {name: measure, description: "`lda_cosine`, or `raw_cosine` for the baseline."}
      - {name: n_dimensions, description: From 2 to the rank of the LDA. NULL for the baseline.}
      - *emb_geo
      - *emb_lex
      - *emb_geo_lex

  - name: mantel_tests
    description: One row per encoder, group of four or more languages and comparison of distances.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {mantel_p: [0, 1], r: [-1, 1], naive_p: [0, 1]}}}
    columns:
      - {name: language_group, description: "As in `distance_correlations`, without the sets of related and unrelated pairs."}
      - name: comparison
        description: >
          `emb_geo`, `emb_lex` or `geo_lex`; or the partial tests `emb_geo_given_lex` and
          `emb_lex_given_geo`.
      - name: mantel_p
        description: Two-sided, from shuffling languages. It is at least 1 / (n_permutations + 1).
      - {name: r, description: "Pearson's r, or the partial correlation, on transformed distances."}
      - &naive_p
        name: naive_p
        description: As if pairs were independent, which makes it too small. For comparison only.

  - name: regression_terms
    description: >
      One row per encoder and term of exp(lda_cosine) ~ sqrt(geographic_km) * exp(lexical_ldnd).
    data_tests:
      - isophone.in_ranges:
          arguments: {ranges: {permutation_p: [0, 1], model_permutation_p: [0, 1], naive_p: [0, 1]}}
    columns:
      - {name: term, description: "`intercept`, `geography`, `lexicon` or `interaction`."}
      - name: permutation_p
        description: Two-sided, given the other terms, from shuffling languages. NULL for the intercept.
      - {name: model_permutation_p, description: The same for the three terms together.}
      - {name: standard_error, description: "From ordinary least squares, so too small, like `naive_p`."}
      - *naive_p
      - {name: adjusted_r_squared, description: Of the whole model.}

  - name: regression_residuals
    description: >
      One row per encoder and unordered pair in the regression. Low ranks sound closer than
      vocabulary and distance predict.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language_a, language_b]}}
    columns:
      - {name: residual, description: exp(lda_cosine) less the fitted value.}
      - {name: rank, description: 1 for the most negative residual.}
      - {name: predicted_lda_cosine, description: The logarithm of the fitted value.}

  - name: encoder_agreement
    description: >
      One row per unordered pair of encoders: how well their `lda_cosine` agree on the languages
      that both have.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {mantel_p: [0, 1], pearson_r: [-1, 1]}}}
    columns:
      - {name: mantel_p, description: "Two-sided, for `pearson_r`, from shuffling languages."}
      - {name: same_nearest_share, description: Share of languages with the same nearest neighbour in both.}
