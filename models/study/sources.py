import json
from typing import Any

import pyarrow as pa

from isophone.warehouse.encoders import credited_sources
from isophone.warehouse.tables import from_rows, rows_of

# As in CITATION.cff.
CITATION = (
    "The isophone project. isophone: a DuckDB warehouse of how languages sound. Version {version}"
)


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "corpora")
    dbt.source("raw", "measures")
    dbt.source("raw", "releases")
    (build,) = rows_of(dbt.ref("int_settings"))
    version = build["isophone_version"]
    software = {"kind": "software", "name": "isophone", "licence": "Apache-2.0"}
    rows = [
        *credited_sources(session, rows_of(dbt.ref("int_encoders"))),
        software | {"version": version, "citation": CITATION.format(version=version)},
        *(
            {"kind": "setting", "name": name, "version": _as_text(value)}
            for name, value in json.loads(build["settings"]).items()
        ),
    ]
    return from_rows(
        "kind varchar, name varchar, version varchar, licence varchar, citation varchar",
        sorted(rows, key=lambda row: (row["kind"], row["name"])),
    )


def _as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
