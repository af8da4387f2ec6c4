sources:
  - name: raw
    description: Written by `isophone ingest` alone. ingest/store/schema/ describes every column.
    tables:
      - name: acoustics
      - name: asjp_doculects
      - name: asjp_forms
      - name: clips
      - name: corpora
      - name: embeddings
      - name: encoder_labels
      - name: encoders
      - name: failures
      - name: glottolog
      - name: language_overrides
      - name: languages
      - name: measures
      - name: predictions
      - name: recordings
      - name: rejections
      - name: releases
      - name: speakers

  - name: build
    schema: main_intermediate
    description: Written by the hooks in macros/build_log.sql.
    tables:
      - name: build_log
