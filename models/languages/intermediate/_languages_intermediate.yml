models:
  - name: int_language_facts
    description: One row per unit of analysis, with its ancestry, place and word list.
  - name: int_language_identities
    description: >
      One row per unit of the study (`purpose` is `study`) and per language that a placement can
      meet (`placement`), with its glottocode and the user's overrides. No setting affects the
      latter.
  - name: int_word_list_choices
    description: The same rows, with the ASJP word list of each or the reason it has none.
  - name: int_all_language_facts
    description: >
      The same rows, with ancestry, place and word list. The user's overrides come first, then an
      ingested release, then the built-in tables.
  - name: int_manifest_places
    description: >
      One row per unit of the study, reference language and placed set (`purpose` is `set`) whose
      manifest gives coordinates.
