models:
  - name: quality_findings
    description: >
      The languages whose samples need a look, with one row for each encoder, language and finding.
      A finding that holds for over a tenth of the languages, and for more than two, singles none of
      them out, so `build_notes` has it instead.
    data_tests:
      - isophone.is_key: {arguments: {columns: [encoder, language, finding]}}
    columns:
      - name: finding
        description: >
          The kind of problem: `unknown speakers` (for over a tenth of the used clips), `few
          speakers` (under five), `dominant speaker` (one made over half of the clips), `different
          corpus` (over half are not from the corpus that most languages come from), `two clusters`
          (the clips fall into two groups), `unstable position` (two halves of the sample would
          disagree on the distances), `word list`, `no direction` (the language cannot be told from
          the centre of the space, which is always listed), or `noisy`, `narrow band` or `clipped`
          (it is recorded much worse than the other languages).
      - name: value
        description: >
          The figure behind the finding. It is the number of speakers for `few speakers`, the share
          of variance that lies between the clusters for `two clusters`, and the correlation between
          the halves for `unstable position`. It is NULL for `no direction` and `word list`. It is
          the language's `snr_db`, `bandwidth_hz` or `clipped_percent` for the findings about its
          recording, and for the others it is the share of the used clips concerned.
      - name: detail
        description: The finding as a sentence. It never names a speaker.

  - name: build_notes
    description: >
      Notes on the last build, one row each. They say what was left out, why a table is empty, and
      what limits the results. `relation` names the table that a note is about.
