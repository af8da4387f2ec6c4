sources:
  - name: raw
    description: Written by `isophone ingest` alone. ingest/schema/ describes every column.
    tables:
      - name: clips
      - name: corpora
      - name: embeddings
      - name: encoder_labels
      - name: encoders
      - name: languages
      - name: predictions
      - name: rejections
      - name: releases
      - name: speakers
  - name: build
    schema: main_intermediate
    description: Written by the hooks in macros/build_log.sql.
    tables:
      - name: build_log

models:
  - name: stg_given_settings
    description: One row, with the settings given as dbt vars, or else the last build's, as JSON.
  - name: stg_clips
    description: One row per reference clip, and per clip of each placed set.
  - name: stg_embeddings
    description: One row per encoder, clip and named vector. Some no longer belong to a clip.
  - name: stg_encoder_labels
    description: One row per encoder and label that it can predict.
  - name: stg_predictions
    description: One row per encoder and clip, with the probability of each label.
