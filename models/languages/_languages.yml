models:
  - name: languages
    description: One row per reference language. What is unknown is NULL.
    data_tests:
      - isophone.is_key: {arguments: {columns: [language]}}
      - isophone.in_ranges:
          arguments: {ranges: {latitude: [-90, 90], longitude: [-180, 180], n_clips: [1, null]}}
    columns:
      - {name: language, description: "ISO 639-3 code, else glottocode, else your own label."}
      - {name: subfamily, description: "The branch of Indo-European; elsewhere the family."}
      - {name: asjp_doculect, description: The word list behind `lexical_ldnd`.}
      - {name: n_clips, description: "Embedded clips, with the encoder that has most."}
      - {name: n_speakers, description: Known speakers; NULL if there are none.}
      - {name: is_analysed, description: Whether it has enough clips for distances.}

  - name: language_samples
    description: One row per encoder and language, with its clips and how well it is recognised.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
      - isophone.in_ranges:
          arguments: {ranges: {accuracy_before_filter: [0, 1], accuracy_after_filter: [0, 1]}}
    columns:
      - {name: is_trained, description: Whether the encoder has a label for it. NULL for imported vectors.}
      - {name: accuracy_before_filter, description: Share of clips recognised. NULL if it has no label.}
      - {name: accuracy_after_filter, description: The same without the outliers.}
