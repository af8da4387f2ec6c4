"""The dbt project: where it is, and running a few of its models without a build.

`place`, `remove` and the check of the settings need answers from today's raw data, whatever state
the marts are in. They run the models' own files, so that each rule is written once.
"""

import json
import runpy
from collections.abc import Mapping
from functools import cache
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import yaml
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation
from jinja2 import Environment, StrictUndefined, Template

from isophone.warehouse.udfs import register_udfs

_NUMBERS = count()


def project_folder() -> Path:
    """Inside the package when installed from a wheel, and its parent in a checkout."""
    package = Path(__file__).parent.parent
    return next(p for p in (package / "dbt", package.parent) if (p / "dbt_project.yml").exists())


@cache
def model_files() -> dict[str, Path]:
    files = (project_folder() / "models").rglob("*")
    return {file.stem: file for file in files if file.suffix in (".sql", ".py")}


@cache
def source_locations() -> dict[tuple[str, str], str]:
    """What to write after `from` for each source and table."""
    text = (project_folder() / "models/staging/_sources.yml").read_text(encoding="utf-8")
    return {
        (source["name"], table["name"]): table["config"]["meta"]["external_location"]
        if "config" in table
        else f"{source.get('schema', source['name'])}.{table['name']}"
        for source in yaml.safe_load(text)["sources"]
        for table in source["tables"]
    }


class TemporaryModels:
    """Runs a model, and those that it needs, into temporary tables. A read-only connection will do.

    `stand_ins` are tables to use in place of the models of their names.
    """

    def __init__(
        self, con: Connection, settings: Mapping[str, Any] | None = None, **stand_ins: pa.Table
    ) -> None:
        register_udfs(con)
        self._con = con
        self._stand_ins = {
            "stg_given_settings": pa.table({"given": [json.dumps(dict(settings or {}))]}),
            **stand_ins,
        }
        self._names: dict[str, str] = {}

    def ref(self, model: str) -> Relation:
        return self._con.sql(f"from {self._name_of(model)}")

    def _name_of(self, model: str) -> str:
        if model not in self._names:
            name = f"{model}_{next(_NUMBERS)}"
            self._run(model, name)
            self._names[model] = name
        return self._names[model]

    def _source(self, source: str, table: str) -> str:
        return source_locations()[source, table]

    def _run(self, model: str, name: str) -> None:
        file = model_files()[model]
        config = {"materialized": "view" if file.parent.name == "staging" else "table"}
        if model in self._stand_ins:
            self._con.register(name, self._stand_ins[model])
        elif file.suffix == ".py":
            dbt = SimpleNamespace(ref=self.ref, config=config.update)
            self._con.register(name, runpy.run_path(str(file))["model"](dbt, None))
        else:
            query = _template(file).render(
                ref=self._name_of,
                source=self._source,
                config=lambda **given: config.update(given) or "",
                **vars(_template(project_folder() / "macros/expressions.sql").module),
            )
            kind = "table" if config["materialized"] == "table" else "view"
            self._con.sql(f"create temp {kind} {name} as {query}")


@cache
def _template(file: Path) -> Template:
    return Environment(undefined=StrictUndefined).from_string(file.read_text(encoding="utf-8"))
