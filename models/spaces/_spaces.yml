models:
  - name: spaces
    description: The space in which `lda_cosine` is measured, with one row for each encoder.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder]}}
    config: {contract: {enforced: true}}
    columns:
      - {name: encoder, data_type: varchar}
      - name: name
        data_type: varchar
        description: >
          Which space and centre the distances are in. Distances with the same name here are on one
          scale, whatever warehouse or command they come from. NULL if no language has enough clips.
      - name: is_default
        data_type: boolean
        description: >
          Whether this is the encoder that macros, exports and the report use unless they are given
          another.
      - {name: vector_name, data_type: varchar}
      - {name: recipe, data_type: varchar}
      - {name: unit, data_type: varchar}
      - name: n_languages
        data_type: integer
        description: The number of the study's languages that have enough speech to get distances.
      - name: space_size
        data_type: integer
        description: >
          The number of languages that the space was fitted on, which are the atlas's if
          `uses_atlas` is true and otherwise the study's.
      - {name: uses_atlas, data_type: boolean}
      - name: n_discriminants
        data_type: integer
        description: >
          The number of axes along which the study's languages differ. `lda_cosine` needs two or
          more.
      - name: languages_differ
        data_type: boolean
        description: >
          Whether any of the languages can be told apart. If false, they differ no more than samples
          of one language would, and there is no tree, map or correlation. NULL if the samples
          cannot show it, or the recipe keeps the noise.
      - name: ignores_microphones
        data_type: boolean
        description: >
          Whether the directions in which poor recordings, corpora and word lists move a vector
          count for less. That takes the setting `ignore_microphones`, and an encoder with a
          built-in atlas.
      - name: centre
        data_type: varchar
        description: >
          What directions are taken from: the centre of the `atlas`, that of the `study` that the
          space was fitted on, or that of one language's `varieties`.
      - name: clip_noise
        data_type: double
        description: >
          The usual squared distance of a clip of 10 s from its speaker. `voice_noise` is that of a
          speaker from their language. A sample that cannot show its own noise borrows these.
      - {name: voice_noise, data_type: double}

  - name: speaker_coordinates
    description: >
      What the default `lda_cosine` and its interval are computed from. There is one row for each
      encoder, language and speaker, and one with a NULL `speaker` for a language's clips whose
      speakers are unknown. Exports leave this table out unless they are asked for private data.
    config: {contract: {enforced: true}}
    columns:
      - {name: encoder, data_type: varchar}
      - {name: language, data_type: varchar}
      - {name: speaker, data_type: varchar}
      - {name: n_clips, data_type: bigint}
      - {name: duration_s, data_type: double}
      - name: is_word_list
        data_type: boolean
        description: Whether most of the clips are single words that were joined.
      - name: clip_noise
        data_type: double
        description: >
          The squared error of that mean, from how the clips differ. NULL for a single clip.
      - name: coordinates
        data_type: "double[]"
        description: >
          The mean of the speaker's `n_clips` used clips, in the space and from its centre.
      - name: digest
        data_type: varchar
        description: >
          A digest of the language's used clips. A build keeps the rows whose digest has not
          changed.

  - name: clip_coordinates
    description: >
      Coordinates for plotting the clips, on the first five principal components and the first five
      discriminants. There is one row for each encoder and clip that is used in the analysis.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language, clip_id]}}
    columns:
      - name: gender
        description: >
          The speaker's gender, `female` or `male`. NULL if it is unknown or has any other value.
      - &pc1
        name: pc1
        description: >
          The position on the first principal component, the direction in which the used clips vary
          most. `pc2` to `pc5` are the next four components.
      - &ld1
        name: ld1
        description: >
          The position on the first discriminant, the axis that best separates the languages. `ld2`
          to `ld5` are the next four. Those beyond `spaces.n_discriminants` are NULL.

  - name: language_coordinates
    description: >
      Coordinates for plotting the languages, each the mean of the language's rows in
      `clip_coordinates`. There is one row for each encoder and language.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language]}}
    columns:
      - *pc1
      - *ld1
      - name: discriminants
        description: >
          The mean position of the language's used clips on every discriminant, as a list. These
          positions are not corrected for noise, so their cosine distances differ from the default
          `lda_cosine`.

  - name: components
    description: >
      How much variance each axis of `clip_coordinates` holds, and whether female and male speakers
      differ along it, by Kolmogorov-Smirnov tests. There is one row for each encoder, method and
      axis. The tests are NULL unless there are both female and male clips.
    data_tests:
      - isophone.in_ranges:
          arguments: {ranges: {variance_share: [0, 1.000001], speaker_p: [0, 1], ks_statistic: [0, 1]}}
    columns:
      - name: method
        description: >
          The kind of axis: `pca` for a principal component, or `lda` for a discriminant.
      - name: variance_share
        description: >
          The share of variance on this axis, from 0 to 1. For `pca` it is a share of all variance
          among the clips, and for `lda` of the variance between languages.
      - name: speaker_p
        description: >
          The p value of the test between female and male speakers, in which each speaker counts
          once, by the mean of their clips. NULL unless both genders have known speakers.
      - name: speaker_ks
        description: >
          The Kolmogorov-Smirnov statistic D between female and male speakers' means, from 0 (the
          same distribution) to 1 (no overlap). NULL unless both genders have known speakers.
      - name: ks_statistic
        description: >
          The Kolmogorov-Smirnov statistic D between female and male clips, as in Törö et al., from
          0 (the same distribution) to 1 (no overlap).
      - name: clip_p
        description: >
          The p value of `ks_statistic`. It treats clips as independent, so it tends to be too small
          where a speaker has several. Prefer `speaker_p`.
      - name: n_female
        description: The number of used clips whose speaker is marked female.
      - name: n_male
        description: The number of used clips whose speaker is marked male.

  - name: group_tests
    description: >
      Whether groups of speakers within a language sound different. There is one row for each
      encoder, language and `factor`, which is a column of the manifest that describes speakers,
      such as dialect, gender or age.
    data_tests:
      - isophone.in_ranges: {arguments: {ranges: {effect: [-2, 1.000001], permutation_p: [0, 1]}}}
    columns:
      - name: effect
        description: >
          The share of the variation between the language's speakers that lies between the groups,
          as an adjusted R². It is about 0, and often just below, if the groups do not differ.
      - name: permutation_p
        description: >
          The p value from shuffling the speakers among the groups. It is not corrected for the
          number of rows.
      - name: n_speakers
        description: >
          The number of speakers in the test. One with no value, or alone in their group, is left
          out.

unit_tests:
  - name: a_speaker_is_the_mean_of_their_clips_and_unknown_ones_are_one_row
    model: speaker_coordinates
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('int_sample_digests')
        format: sql
        rows: select 'e' as encoder, 'a' as language, 'any' as digest
      - input: ref('int_used_points')
        format: sql
        rows: |
          select 'e' as encoder, 'a' as language, 5 as duration_s, 'whole' as preparation, *
          from (values ('ann', [1, 0]), ('ann', [3, 4]), (null, [0, 2]), (null, [2, 2]))
              as t (speaker, coordinates)
    expect:
      rows:  # the noise is the variance over the axes, 2 + 8 and 2 + 0, divided by the clips
        - {speaker: ann, n_clips: 2, coordinates: [2, 2], clip_noise: 5}
        - {speaker: null, n_clips: 2, coordinates: [1, 2], clip_noise: 1}
