models:
  - name: spaces
    description: One row per encoder, describing the space that its `lda_cosine` is measured in.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder]}}
    columns:
      - {name: is_default, description: The encoder that macros and exports use unless told another.}
      - {name: n_languages, description: Languages with distances.}
      - {name: space_size, description: "Languages fitted, counting the atlas where it is used."}
      - {name: n_discriminants, description: The real rank of the LDA.}
      - name: languages_differ
        description: >
          False if the languages differ no more than samples of one language would. It is NULL
          where the recipe does not correct for noise, or there is no `lda_cosine`.

  - name: clip_coordinates
    description: One row per encoder and used clip, on five principal components and five discriminants.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language, clip_id]}}
    columns:
      - {name: gender, description: "`female`, `male`, or NULL for any other or none."}
      - &pc1 {name: pc1, description: "First principal component of the used clips; `pc2` to `pc5` follow."}
      - &ld1 {name: ld1, description: "First discriminant; `ld2` to `ld5` follow, and are NULL beyond the rank."}

  - name: language_coordinates
    description: One row per encoder and language, with the mean of its used clips' coordinates.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
    columns:
      - *pc1
      - *ld1
      - {name: discriminants, description: The centroid on every discriminant.}

  - name: components
    description: >
      One row per encoder, method and component of `clip_coordinates`, with Kolmogorov-Smirnov
      tests between female and male. The tests are NULL unless both are present.
    data_tests:
      - isophone.in_ranges:
          arguments: {ranges: {variance_share: [0, 1.000001], speaker_p: [0, 1], ks_statistic: [0, 1]}}
    columns:
      - {name: method, description: "`pca` or `lda`."}
      - {name: variance_share, description: "Of all variance for `pca`; of that between languages for `lda`."}
      - {name: speaker_p, description: "The test on speakers' means, which are independent."}
      - {name: speaker_ks, description: Its statistic D.}
      - {name: ks_statistic, description: "D on clips, as in Törö et al."}
      - {name: clip_p, description: "Its p value, which is too small where a speaker has several clips."}
      - {name: n_female, description: Clips.}
      - {name: n_male, description: Clips.}

  - name: quality_findings
    description: One row per encoder, language and reason to doubt its distances.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language, finding]}}
    columns:
      - name: finding
        description: >
          `unknown speakers`, `few speakers`, `dominant speaker`, `different corpus`,
          `two clusters`, `unstable position` or `no direction`.
      - name: value
        description: >
          The measure behind it: a share of the used clips, the number of speakers, the share of
          variance between the clusters, or a correlation. It is NULL for `no direction`.
      - {name: detail, description: The finding as a sentence. It names no speaker.}
