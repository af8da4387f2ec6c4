"""Write docs/reference/tables.md from the marts' descriptions and a built warehouse's columns.

python scripts/build_table_reference.py WAREHOUSE
"""

import sys
from pathlib import Path

import yaml

from isophone.ingest.store.connection import reading

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "reference" / "tables.md"
OPENING = """\
# Table reference

<!-- Written by scripts/build_table_reference.py from the YAML files in models/. -->

These are the marts, the tables of results that `isophone build` makes in the schema `main`. In all
of them, the column `language` refers to a row of `languages`, and `encoder` to a row of `spaces`.
NULL means that a value is unknown or undefined. If a table is empty, `build_notes` says why.

Most questions start from [language_distances](#language_distances), [languages](#languages) or
[placements](#placements). The [guide to analysis](../guides/analysis.md) has example queries.
"""
COLUMNS = """
    select table_name, list(column_name order by column_index) from duckdb_columns()
    where schema_name = 'main' and not internal
    group by table_name
"""


def reference(db: Path) -> str:
    with reading(db) as con:
        columns = dict(con.execute(COLUMNS).fetchall())
    files = [file for file in ROOT.glob("models/*/*.yml") if file.parent.name != "staging"]
    models = [m for file in files for m in yaml.safe_load(file.read_text("utf-8"))["models"]]
    sections = [OPENING]
    for model in sorted(models, key=lambda model: model["name"]):
        lines = [f"## {model['name']}", "", model["description"].strip(), ""]
        if names := columns.get(model["name"]):
            lines += [f"Columns: {', '.join(f'`{name}`' for name in names)}.", ""]
        if described := [one for one in model.get("columns", ()) if "description" in one]:
            lines += ["| Column | Meaning |", "|---|---|"]
            lines += [f"| `{c['name']}` | {c['description'].strip()} |" for c in described] + [""]
        sections.append("\n".join(lines))
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(Path(sys.argv[1])), encoding="utf-8")
