models:
  - name: languages
    description: >
      The reference languages of the study, one row each, with their classification, location and
      number of clips. A fact that is unknown is NULL.
    data_tests:
      - isophone.is_key: {arguments: {columns: [language]}}
      - isophone.in_ranges:
          arguments: {ranges: {latitude: [-90, 90], longitude: [-180, 180], n_clips: [1, null]}}
    config: {contract: {enforced: true}}
    columns:
      - name: language
        data_type: varchar
        description: >
          The key by which other tables refer to the language. It is the ISO 639-3 code if there is
          one, otherwise the glottocode, and otherwise your own label. If the setting `unit` is
          used, it is a value of that unit, such as a village.
      - {name: name, data_type: varchar}
      - {name: glottocode, data_type: varchar}
      - {name: family, data_type: varchar}
      - name: subfamily
        data_type: varchar
        description: >
          For an Indo-European language, its branch, such as Germanic. For any other language, its
          family. A creole has that of the language that gave it its words, as in Germanic-based.
      - {name: macroarea, data_type: varchar}
      - {name: latitude, data_type: double}
      - {name: longitude, data_type: double}
      - name: asjp_doculect
        data_type: varchar
        description: >
          The name of the ASJP word list that the language's `lexical_ldnd` is measured on. NULL if
          it has none, and `no_word_list_reason` then says why.
      - {name: no_word_list_reason, data_type: varchar}
      - name: n_clips
        data_type: bigint
        description: >
          The number of the language's embedded clips, including outliers. With several encoders, it
          is the largest of their counts.
      - name: n_speakers
        data_type: bigint
        description: >
          The number of known speakers in the language's clips. NULL if no clip has a known speaker.
      - name: is_analysed
        data_type: boolean
        description: >
          Whether the language has enough speech (see the setting `min_clips`) to get distances with
          at least one encoder.
      - name: is_contact
        data_type: boolean
        description: >
          Whether it is a creole, a pidgin or a mixed language, by a model-labelled list. Glottolog
          files a creole in the `family` that gave it its words, but no group or tree of that family
          has it.

  - name: language_samples
    description: >
      How much speech each language has, and how often the encoder's own classifier identifies it
      correctly. There is one row for each encoder and language.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
      - isophone.in_ranges:
          arguments: {ranges: {accuracy_before_filter: [0, 1], accuracy_after_filter: [0, 1]}}
    columns:
      - name: is_trained
        description: >
          Whether the language is one that the encoder was trained to identify. NULL if there are no
          predictions, as with imported vectors.
      - name: accuracy_before_filter
        description: >
          The share of the language's clips, from 0 to 1, that the encoder identifies as that
          language. NULL if the encoder has no label for it.
      - name: accuracy_after_filter
        description: >
          The share of the language's clips that the encoder identifies correctly once outliers are
          dropped. NULL if the encoder has no label for the language, or the language has too few
          clips to analyse.

  - name: language_acoustics
    description: >
      The measures of `clip_acoustics`, over each language's used clips. Those of the recording are
      medians, and those of prosody are means of the speakers' means. Voicing and pauses are left out,
      since they say more about a speaker than a language. There is one row for each encoder and language that has measured clips.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
    columns:
      - name: n_clips
        description: The number of used clips that have been measured.
      - name: pitch_range_semitones_low
        description: >
          Each measure of prosody has a 90% interval over the speakers, in the columns that end in
          `_low` and `_high`. They are NULL if it has one speaker, or no known ones.
