"""Write docs/tables.md from the marts' descriptions and a built warehouse's columns.

python scripts/build_table_reference.py WAREHOUSE
"""

import sys
from pathlib import Path

import yaml

from isophone.ingest.store.connection import reading

ROOT = Path(__file__).parent.parent
OPENING = """\
# Table reference

<!-- Written by scripts/build_table_reference.py from the YAML files in models/. -->

The marts are in schema `main`. `language` is a key of `languages`, and `encoder` one of `spaces`.
NULL means unknown or undefined, and `build_notes` says why a table is empty.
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
        if described := model.get("columns"):
            lines += ["| Column | Meaning |", "|---|---|"]
            lines += [f"| `{c['name']}` | {c['description'].strip()} |" for c in described] + [""]
        sections.append("\n".join(lines))
    return "\n".join(sections)


if __name__ == "__main__":
    (ROOT / "docs" / "tables.md").write_text(reference(Path(sys.argv[1])), encoding="utf-8")
