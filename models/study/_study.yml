models:
  - name: clips
    description: >
      Every clip that has been embedded (turned into a vector), with its labels and whether the
      analysis uses it. There is one row for each encoder, role and clip.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, role, language, clip_id]}}
      - isophone.in_ranges:
          arguments:
            ranges: {duration_s: [0, 30.01], silhouette: [-1.0001, 1.0001], predicted_probability: [0, 1.001]}
      - isophone.holds: {arguments: {condition: "role = 'reference' or not is_used"}}
    config: {contract: {enforced: true}}
    columns:
      - {name: encoder, data_type: varchar}
      - name: role
        data_type: varchar
        description: >
          `reference` for a clip of a reference language, or `query` for a clip of a placed set.
      - name: clip_id
        data_type: varchar
        description: >
          The clip's identifier, a hash of its audio files' contents and the stretches taken from
          them. The same clip has the same identifier in any warehouse.
      - name: language
        data_type: varchar
        description: >
          The group that the clip is analysed in. It is the clip's language or placed set or, if the
          setting `unit` is used, a reference clip's value of that unit, such as its village.
      - name: spoken_language
        data_type: varchar
        description: The language that the clip is labelled with, whatever the setting `unit` is.
      - {name: corpus, data_type: varchar}
      - name: speaker
        data_type: varchar
        description: The speaker's id, as the corpus gives it. NULL if the speaker is unknown.
      - {name: gender, data_type: varchar}
      - {name: duration_s, data_type: double}
      - name: preparation
        data_type: varchar
        description: >
          How the clip was made: `whole` if it is a recording as given, `cut` if it was cut from a
          long recording, or `joined` if single words were joined to make it.
      - name: n_recordings
        data_type: bigint
        description: >
          The number of input recordings (files or annotated segments) that the clip is made from.
      - name: predicted_language
        data_type: varchar
        description: >
          The key of the language that the encoder finds most likely for the clip. This guess never
          changes the clip's label. NULL if there is no prediction, as with imported vectors.
      - name: predicted_label
        data_type: varchar
        description: The encoder's own code for `predicted_language`, such as `fi` for `fin`.
      - {name: predicted_probability, data_type: float}
      - name: silhouette
        data_type: double
        description: >
          How much nearer the clip is to its own language's clips than to those of the nearest other
          language, from -1 to 1. It is negative if the other language is nearer. NULL if the clip
          is placed or not in the study, or its language has too few clips.
      - name: status
        data_type: varchar
        description: >
          Whether the clip is `used`, or why not. It may be an `outlier`, `over the cap` of
          `max_clips`, of a language with `too few clips`, `not in the study` because of the
          settings `languages` or `unit` or an atlas's `--place-only`, or part of a `placed` set.
      - name: is_used
        data_type: boolean
        description: >
          Whether the clip counts in fitting the space and in its language's centroid, which is so
          when `status` is `used`.
      - name: attributes
        data_type: "map(varchar, varchar)"
        description: >
          The columns that the manifest or corpus gives for the clip, as a map from each column's
          name to its text. A joined clip keeps only the values that all its words share.

  - name: clip_spans
    description: >
      Where each clip's audio is, with one row for each stretch of a file that the clip is made
      from. It has the clips of placed sets too.
    columns:
      - name: position
        description: The stretch's place in the clip, from 1.
      - name: path
        description: >
          The audio file, where it was last ingested from. NULL for a clip that came as a vector.
      - name: start_s
        description: Where the stretch starts, in seconds into the file. `end_s` is where it ends.
      - name: channel
        description: The file's channel, from 0. NULL if all its channels are mixed.
      - name: archive_path
        description: The archive or Parquet file that `path` leads into. NULL for a plain file.

  - name: clip_acoustics
    description: >
      Each clip's prosody and how well it was recorded, with one row for each role, language and clip. It is measured
      on the sound that the encoder hears, up to 8,000 Hz, before the loudness is changed. Imported
      vectors have no row, and a clip from a format 1 warehouse gets one when it is ingested again.
    data_tests:
      - isophone.is_key: {arguments: {columns: [role, language, clip_id]}}
    columns:
      - name: noise_dbfs
        description: >
          The level of the steady noise, in decibels below a signal of full scale throughout.
      - name: snr_db
        description: How far the speech lies above that noise, in decibels, up to 80.
      - name: bandwidth_hz
        description: >
          The highest frequency at which the speech stands out from the noise, in steps of 250 Hz.
          It is under 4,000 for a telephone call, and loud noise lowers it too.
      - name: clipped_percent
        description: >
          The percentage of samples that were cut off by too high a level. It is an estimate from
          below, which misses clipping of under about 2%.
      - name: loudness_lufs
        description: The clip's original loudness, by ITU-R BS.1770.
      - name: pitch_range_semitones
        description: >
          From the 10th to the 90th percentile of the pitch. This and the later columns are NULL for
          joined words, and for a clip of under four syllables.
      - name: pitch_movement_semitones_per_s
        description: The median speed at which the pitch rises or falls.
      - name: syllables_per_s
        description: The rate of syllables, leaving out the pauses.
      - name: voiced_percent
        description: The share of the speech, without its pauses, that has a pitch.
      - name: pause_percent
        description: The share of the time, from the first sound to the last, that is pauses.
      - name: rhythm_modulation_hz
        description: The mean frequency at which the loudness varies, between 1.5 and 10 Hz.
      - name: rhythm_contrast_db
        description: The mean difference in level between one syllable and the next.

  - name: rejected_clips
    description: >
      The input that could not be used, with the reason. There is one row for each input row that
      was not embedded, or whose audio is listed under two languages.
    data_tests:
      - isophone.holds: {arguments: {condition: path is not null and reason is not null}}
    columns:
      - name: encoder
        description: >
          The encoder that failed on the clip. NULL if the fault is in the input itself, whatever
          the encoder.

  - name: sources
    description: >
      What the results were made from, with licences and citations. There is one row for each
      corpus, encoder, atlas, release of reference data, measure and build setting, and one for
      isophone itself.
    data_tests:
      - isophone.holds: {arguments: {condition: name is not null}}
    columns:
      - name: version
        description: >
          What this holds depends on `kind`: a corpus's layout, an encoder's checkpoint and
          the fingerprint of its weights, `built in` for an atlas, the release of reference data, a
          measure's digest, a setting's value, or the version of isophone.
