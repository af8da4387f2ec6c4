models:
  - name: measure_distances
    description: >
      Every distance between the study's languages but that of speech. There is one row for each
      measure and ordered pair that it has data for.
    columns:
      - name: measure
        description: >
          `geographic_km`, `lexical_ldnd`, `glottolog_tree`, `prosody`, `recording`, `phoible`,
          `wals`, or the name that you ingested typology or distances under.
      - name: distance
        description: >
          How different the two languages are by this measure. NULL if they have too few features in
          common, or only one entry of the dataset between them.
      - name: n_compared
        description: >
          The number of features that both languages have a value for, or of phonemes that either
          has. NULL for the other measures.
      - name: percentile
        description: >
          The share of the study's pairs, from 0 to 1, that are more alike by this measure. NULL if
          it has under ten pairs.
      - name: reading
        description: >
          `unusually alike` for the nearest tenth of the pairs, `unusually unlike` for the furthest,
          and otherwise `ordinary`.
      - name: shared
        description: >
          For a pair that is unusually alike, the rare phonemes, rare values of features or marked
          traits of prosody that both have.
