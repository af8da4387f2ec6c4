models:
  - name: int_recording_findings
    description: One row per language and way in which it is recorded worse than the others.
  - name: int_findings
    description: The rows of `quality_findings`, and those that are too common to be listed there.
  - name: int_build_notes
    description: The rows of `build_notes`, and whether each says that its mart is empty.
