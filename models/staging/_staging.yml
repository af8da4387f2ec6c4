models:
  - name: stg_acoustics
    description: One row per clip whose recording has been measured. Some are no longer in use.
  - name: stg_clips
    description: One row per reference clip, and per clip of each placed set.
  - name: stg_corpora
    description: One row per corpus and per folder of placed recordings.
  - name: stg_embeddings
    description: One row per encoder, clip and named vector. Some no longer belong to a clip.
  - name: stg_encoder_labels
    description: One row per encoder and label that it can predict.
  - name: stg_given_settings
    description: One row, with the settings given as dbt vars, or else the last build's, as JSON.
  - name: stg_languages
    description: One row per language of a recording or of an encoder's label.
  - name: stg_predictions
    description: One row per encoder and clip, with the probability of each label.
  - name: stg_recordings
    description: One row per input row whose file could be read, with its path.
  - name: stg_rejections
    description: One row per input row that was not embedded.
