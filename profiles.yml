isophone:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: "{{ env_var('ISOPHONE_DB', 'isophone.duckdb') }}"
      threads: 1  # DuckDB and NumPy already use several cores
      keep_open: false  # or dbt would hold the file's lock after a build inside a notebook
      config_options:  # the same as CONFIG in ingest/store/connection.py, whose connection dbt shares
        autoinstall_known_extensions: false
        storage_compatibility_version: v1.0.0
      settings:
        # Or DuckDB would keep every vector that it reads. What does not fit spills to disk.
        memory_limit: "{{ env_var('ISOPHONE_SQL_MEMORY', '800MB') }}"
        threads: 4  # each needs its own share of that memory
      plugins:
        - module: isophone.dbt_plugin
