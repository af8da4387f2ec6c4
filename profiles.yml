isophone:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: "{{ env_var('ISOPHONE_DB', 'isophone.duckdb') }}"
      threads: 1  # DuckDB and NumPy already use several cores
      # Kept open, the file is not flushed after every model. `isophone build` then closes it, but
      # plain dbt inside a notebook would go on holding its lock.
      keep_open: "{{ (env_var('ISOPHONE_CLOSES_DB', '') == '1') | as_bool }}"
      config_options:  # the same as CONFIG in ingest/store/connection.py, whose connection dbt shares
        autoinstall_known_extensions: false
        storage_compatibility_version: v1.0.0
      settings:
        # Or DuckDB would keep every vector that it reads. What does not fit spills to disk.
        memory_limit: "{{ env_var('ISOPHONE_SQL_MEMORY', '800MB') }}"
        threads: 4  # each needs its own share of that memory
      plugins:
        - module: isophone.dbt_plugin
