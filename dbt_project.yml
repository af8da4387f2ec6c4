name: isophone
version: "0.3.0"
profile: isophone

model-paths: [models]
macro-paths: [macros]
test-paths: []  # tests/ belongs to pytest; the data tests stand beside their models

flags:
  send_anonymous_usage_stats: false

# Settings are vars, such as `--vars '{recipe: paper, seed: 1}'`. See docs/reference/warehouse.md.

on-run-start: "{{ isophone.open_build_log() }}"
on-run-end: "{{ isophone.log_failures(results) }}"

models:
  isophone:
    +post-hook: "{{ isophone.log_built() }}"
    staging:
      +schema: staging
      +materialized: view
    # Each topic has its marts, and under intermediate/ the steps that lead to them.
    study: &topic
      +materialized: table
      +persist_docs: {relation: true, columns: true}
      intermediate:
        +schema: intermediate
        +persist_docs: {relation: false, columns: false}
    languages: *topic
    spaces: *topic
    distances: *topic
    measures: *topic
    relationships: *topic
    trees: *topic
    placement: *topic
    findings: *topic
