models:
  - name: stg_acoustics
    description: One row per clip whose recording has been measured. Some are no longer in use.
  - name: stg_asjp_doculects
    description: One row per word list of an ingested ASJP release.
  - name: stg_asjp_forms
    description: One row per word of those lists.
  - name: stg_atlases
    description: One row per built-in atlas. Python models load its vectors by its name.
  - name: stg_built_in_glottolog
    description: One row per family, language and dialect of the built-in Glottolog tree.
  - name: stg_built_in_ldnd
    description: One row per unordered pair of built-in word lists.
  - name: stg_built_in_measures
    description: A row each for PHOIBLE and WALS, for the languages of the atlas.
  - name: stg_clips
    description: One row per reference clip, and per clip of each placed set.
  - name: stg_corpora
    description: One row per corpus and per folder of placed recordings.
  - name: stg_embeddings
    description: One row per encoder, clip and named vector. Some no longer belong to a clip.
  - name: stg_encoder_labels
    description: One row per encoder and label that it can predict.
  - name: stg_encoders
    description: One row per encoder that the warehouse has used.
  - name: stg_failures
    description: One row per encoder and clip that it could not embed.
  - name: stg_given_settings
    description: One row, with the settings given as dbt vars, or else the last build's, as JSON.
  - name: stg_glottolog
    description: One row per family, language and dialect of an ingested Glottolog release.
  - name: stg_language_overrides
    description: One row per language or unit that the user has given facts for.
  - name: stg_languages
    description: One row per language of a recording or of an encoder's label.
  - name: stg_measures
    description: One row per ingested typological dataset or matrix of distances.
  - name: stg_predictions
    description: One row per encoder and clip, with the probability of each label.
  - name: stg_recordings
    description: One row per input row whose file could be read, with its path.
  - name: stg_rejections
    description: One row per input row that was not embedded.
  - name: stg_releases
    description: One row each for the Glottolog and ASJP releases in use.
  - name: stg_speakers
    description: One row per corpus, language and speaker id, with the person that it stands for.
