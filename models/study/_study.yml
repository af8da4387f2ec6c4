models:
  - name: clips
    description: One row per embedded clip and encoder.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, role, language, clip_id]}}
      - isophone.in_ranges:
          arguments:
            ranges: {duration_s: [0, 30.01], silhouette: [-1.0001, 1.0001], predicted_probability: [0, 1.001]}
      - isophone.holds: {arguments: {condition: "role = 'reference' or not is_used"}}
    columns:
      - {name: role, description: "`reference`, or `query` for a clip of a placed set."}
      - {name: clip_id, description: A hash of the clip's audio. It is the same in any warehouse.}
      - {name: language, description: "The unit of analysis: the language, unless `unit` is set."}
      - {name: spoken_language, description: The language that the clip is labelled with.}
      - {name: speaker, description: NULL where it is unknown.}
      - {name: preparation, description: "`whole`, `cut` from a long recording, or `joined` from words."}
      - {name: n_recordings, description: The input rows that the clip is made of.}
      - {name: predicted_language, description: The encoder's guess. It never changes a label.}
      - {name: predicted_label, description: That guess in the encoder's own spelling.}
      - {name: silhouette, description: "From -1 to 1; low where the clip sounds like another language."}
      - name: status
        description: "`used`, `outlier`, `over the cap`, `too few clips`, `not in the study` or `placed`."
      - {name: is_used, description: Whether the clip enters the space and its language's centroid.}
      - {name: attributes, description: "Every manifest column, as text."}

  - name: rejected_clips
    description: One row per input row that was not embedded, or that has two languages.
    data_tests:
      - isophone.holds: {arguments: {condition: path is not null and reason is not null}}
    columns:
      - {name: encoder, description: NULL where the fault is in the input itself.}

  - name: sources
    description: One row per corpus, encoder, atlas, reference release and build setting.
    data_tests:
      - isophone.holds: {arguments: {condition: name is not null}}
    columns:
      - {name: version, description: "A release, a fingerprint, a corpus's layout or a setting's value."}

  - name: build_notes
    description: One row per thing that this build left out or left empty, with the reason.
