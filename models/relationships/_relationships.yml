models:
  - name: distance_correlations
    description: >
      How distance in speech goes with distance in geography and vocabulary, as in Table 1 of Törö
      et al. There is one row for each encoder and group of language pairs. As in that paper, the
      correlations use the exponentials of `lda_cosine` and `lexical_ldnd`, and the square root of
      `geographic_km`. `mantel_tests` has the p values.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language_group]}}
      - isophone.in_ranges:
          arguments:
            ranges: {emb_geo: [-1, 1], emb_lex: [-1, 1], geo_lex: [-1, 1], emb_geo_lex: [0, 1]}
    columns:
      - name: language_group
        description: >
          The pairs that the row covers. It is `Overall` for all pairs, a family or subfamily with
          six or more languages, a group from your `groups` setting, or all the related or all the
          unrelated pairs.
      - &emb_geo
        name: emb_geo
        description: >
          Pearson's r between speech distance and geographic distance. NULL if either does not vary.
      - &emb_lex
        name: emb_lex
        description: >
          Pearson's r between speech distance and lexical distance. NULL if either does not vary.
      - &emb_geo_lex
        name: emb_geo_lex
        description: >
          How well geography and vocabulary together predict speech distance, from 0 to 1. It is the
          square root of the adjusted R² of a regression on both and their interaction. NULL if that
          regression cannot be fitted.
      - name: geo_lex
        description: >
          Pearson's r between geographic distance and lexical distance. NULL if either does not
          vary.

  - name: dimension_correlations
    description: >
      How the `Overall` correlations of `distance_correlations` change when speech distance is
      measured on only the first few axes of the space. There is one row for each encoder and number
      of axes, and one baseline row for the encoder's raw vectors.
    data_tests:
      - isophone.in_ranges:
          arguments: {ranges: {emb_geo: [-1, 1], emb_lex: [-1, 1], emb_geo_lex: [0, 1]}}
    columns:
      - name: measure
        description: >
          The speech distance that is correlated: `lda_cosine`, or `raw_cosine` in the baseline row.
      - name: n_dimensions
        description: >
          The number of leading axes that the distance is measured on, from 2 up to at most
          `spaces.n_discriminants`. They are the principal axes of the corrected distances, or the
          discriminants if the build does not correct for noise. NULL in the baseline row.
      - *emb_geo
      - *emb_lex
      - *emb_geo_lex

  - name: mantel_tests
    description: >
      Mantel tests of whether the distances in speech, geography and vocabulary are correlated by
      more than chance. There is one row for each encoder, group of four or more languages, and
      comparison.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {mantel_p: [0, 1], r: [-1, 1], naive_p: [0, 1]}}}
    columns:
      - name: language_group
        description: >
          The languages that are tested. It is `Overall` for all of them, a family or subfamily with
          six or more languages, or a group from your `groups` setting.
      - name: comparison
        description: >
          The distances that are compared: speech and geography (`emb_geo`), speech and vocabulary
          (`emb_lex`), or geography and vocabulary (`geo_lex`). The partial tests
          `emb_geo_given_lex` and `emb_lex_given_geo` control for the third distance.
      - name: mantel_p
        description: >
          The two-sided p value of `r`, found by shuffling the languages. It cannot be smaller than
          1 / (`n_permutations` + 1).
      - name: r
        description: >
          Pearson's r between the two distances, or the partial correlation in a partial test. The
          distances are transformed as in `distance_correlations`.
      - name: r_low
        description: With `r_high`, a 90% interval for `r`, from leaving out each language in turn.
      - &naive_p
        name: naive_p
        description: >
          The p value of an ordinary t test, which treats pairs of languages as independent. They
          are not, so it tends to be too small, and is given only for comparison.

  - name: controlled_correlations
    description: >
      How each measure goes with `lda_cosine`, alone and with other things held constant. There is
      one row for each encoder, measure and set of controls that eight languages have data for.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {r: [r_low, r_high], permutation_p: [0, 1]}}}
    columns:
      - name: measure
        description: >
          A measure of `measure_distances`, or `training`, which is 0 for two languages that the
          encoder was not trained on and otherwise 1. Of `geographic_km`, the square root is taken.
      - name: controls
        description: >
          `none`, `ancestry`, `geography`, `vocabulary`, `training`, `recording` or `all`.
          `controlled_for` lists them, since `all` leaves out any that most pairs lack.
      - name: r
        description: >
          Pearson's r, or the partial correlation given the controls. `r_low` and `r_high` bound a
          90% interval, from leaving out each language in turn.
      - name: permutation_p
        description: >
          The two-sided p value. It allows for shared ancestry whatever the controls are, so it can be
          large beside an interval that excludes 0. For `glottolog_tree` it is Mantel's.

  - name: explained_variance
    description: >
      The variance of `lda_cosine`, divided among the measures by one regression on the pairs that
      have them all. There is one row for each encoder and measure, and the rows `shared` and
      `unexplained`. An encoder's shares sum to 1.
    columns:
      - name: share
        description: >
          What only this measure explains. `shared` is what could be put down to several, and is
          negative if they explain more together than apart.
      - name: share_alone
        description: What the measure explains with no other beside it.

  - name: regression_terms
    description: >
      The regression of speech distance on geographic distance, lexical distance and their
      interaction, `exp(lda_cosine) ~ sqrt(geographic_km) * exp(lexical_ldnd)`. There is one row for
      each encoder and term.
    data_tests:
      - isophone.in_ranges:
          arguments: {ranges: {permutation_p: [0, 1], model_permutation_p: [0, 1], naive_p: [0, 1]}}
    columns:
      - name: term
        description: >
          The term of the regression: `intercept`, `geography`, `lexicon`, or the `interaction` of
          geography and lexicon.
      - name: permutation_p
        description: >
          The two-sided p value of this term, controlling for the other terms, found by shuffling
          the languages. NULL for the intercept.
      - name: model_permutation_p
        description: >
          The p value of the whole regression, found by shuffling the languages. It is the same in
          all of an encoder's rows.
      - name: standard_error
        description: >
          The standard error of `coefficient` from ordinary least squares. It treats pairs of
          languages as independent, so it tends to be too small.
      - *naive_p
      - name: adjusted_r_squared
        description: >
          The share of the variance in speech distance that the whole regression explains, adjusted
          for its number of terms. It is the same in all of an encoder's rows.

  - name: regression_residuals
    description: >
      Which pairs of languages sound more or less alike than geography and vocabulary predict. There
      is one row for each encoder and pair in the regression of `regression_terms`, and each pair
      appears once.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language_a, language_b]}}
    columns:
      - name: residual
        description: >
          `lda_cosine` minus `predicted_lda_cosine`. It is negative if the pair sounds more alike
          than predicted.
      - name: rank
        description: >
          The pair's place in order of `residual`, where 1 is the pair whose distance is furthest
          below its prediction.
      - name: predicted_lda_cosine
        description: >
          The `lda_cosine` that the regression predicts, which is the natural logarithm of its
          fitted value.

  - name: encoder_agreement
    description: >
      How well two encoders agree on `lda_cosine`, over the languages that both have. There is one
      row for each pair of encoders that share four or more languages.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {mantel_p: [0, 1], pearson_r: [-1, 1]}}}
    columns:
      - name: mantel_p
        description: >
          The two-sided p value of `pearson_r`, the correlation between the two encoders' distances,
          found by shuffling the languages.
      - name: same_nearest_share
        description: >
          The share of the languages, from 0 to 1, to which both encoders give the same nearest
          neighbour.
