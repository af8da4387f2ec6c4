models:
  - name: int_language_facts
    description: >
      One row per unit of analysis, with its ancestry, place and word list. The user's overrides
      come first, then the manifest, an ingested release and the built-in tables.
  - name: int_language_names
    description: >
      One row per spelling by which a macro finds a language of the study, a placed set or a
      reference.
