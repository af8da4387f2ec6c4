"""The dbt graph tells the truth: a model reads only what it declares."""

import re

import duckdb
import pytest
from generated import ingest_vectors, vector_table

from isophone import Warehouse
from isophone.ingest.store.connection import ensure_warehouse, reading, writing
from isophone.warehouse import project
from isophone.warehouse.project import TemporaryModels, model_files, source_locations

# All but the last are macros with parameters, and stg_given_settings needs dbt's vars.
ONLY_IN_DBT = {
    "nearest_languages",
    "language_clusters",
    "nearest_clips",
    "explain_pair",
    "stg_given_settings",
}


def declared(kind, file):
    """The arguments of each ref or source in a model's file."""
    calls = re.findall(rf"\b{kind}\(([^)]*)\)", file.read_text(encoding="utf-8"))
    return [tuple(re.findall(r"\w+", arguments)) for arguments in calls]


class Isolated(TemporaryModels):
    """Runs each model in a new, empty database that gets only what the model asks dbt for."""

    def __init__(self, warehouse, results):
        super().__init__(duckdb.connect(), {"n_permutations": 19, "n_resamples": 10})
        self.warehouse, self.results = warehouse, results

    def result_of(self, model):
        if model not in self.results:
            alone = Isolated(self.warehouse, self.results)
            TemporaryModels._run(alone, model, "result")
            self.results[model] = alone._con.sql("from result").to_arrow_table()
        return self.results[model]

    def _run(self, model, name):
        self._con.from_arrow(self.result_of(model)).create(name)

    def _source(self, source, table):
        location = super()._source(source, table)
        if source != "raw":
            return location
        rows = self.warehouse.sql(f"from {location}").to_arrow_table()
        self._con.register(f"source_{table}", rows)
        return f"source_{table}"


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    """With a placed set, predictions and word lists, so that every model has work to do."""
    warehouse = Warehouse(tmp_path_factory.mktemp("graph") / "study.duckdb")
    ingest_vectors(warehouse, vector_table(["fi", "et", "hu", "de", "sv", "nl"], clips=20))
    with writing(warehouse.path) as con:
        con.execute("""
            update raw.clips set duration_s = 3, role = if(language = 'nld', 'query', role);
            insert into raw.corpora select * replace ('query' as role) from raw.corpora;
            insert into raw.encoder_labels values ('generated', 1, 'fi', 'fin', null);
            insert into raw.predictions select encoder, clip_id, [1] from raw.embeddings;
        """)
    with reading(warehouse.path) as con:
        yield con


def test_every_model_runs_with_nothing_but_its_declared_inputs(warehouse):
    models = Isolated(warehouse, {})
    results = {name: models.result_of(name) for name in model_files().keys() - ONLY_IN_DBT}
    for name in ("placements", "language_confusions", "mantel_tests", "tree_nodes", "int_fid"):
        assert len(results[name]), f"{name} had nothing to read"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("direct.sql", "select * from raw.clips"),
        (
            "by_name.sql",
            "select * from {{ ref('stg_clips') }} join main.languages using (language)",
        ),
        ("through_a_udf.sql", "select ldnd('DUTCH', 'ENGLISH') from {{ ref('stg_clips') }}"),
        (
            "through_a_relation.py",
            "def model(dbt, session):\n"
            "    return dbt.ref('stg_clips').query('c', 'from raw.encoders').to_arrow_table()",
        ),
        ("through_session.py", "def model(dbt, session):\n    return session.table('raw.clips')"),
    ],
)
def test_an_undeclared_read_fails(warehouse, tmp_path, monkeypatch, name, text):
    file = tmp_path / name
    file.write_text(text)
    monkeypatch.setattr(project, "model_files", lambda: model_files() | {file.stem: file})
    with pytest.raises((duckdb.Error, AttributeError), match=r"does not exist|'NoneType'"):
        Isolated(warehouse, {}).result_of(file.stem)


def test_every_model_runs_on_an_empty_warehouse(db):
    ensure_warehouse(db)
    with reading(db) as con:
        models = TemporaryModels(con)
        sizes = {
            name: len(models.ref(name).fetchall()) for name in model_files().keys() - ONLY_IN_DBT
        }
    assert sizes["language_distances"] == 0 < sizes["build_notes"]


def test_only_staging_reads_sources_and_each_has_one_model():
    reads = [
        (source, name)
        for name, file in model_files().items()
        for source in declared("source", file)
    ]
    assert sorted(source for source, _ in reads) == sorted(source_locations())
    assert all(name.startswith("stg_") for _, name in reads)


@pytest.mark.parametrize("name", sorted(ONLY_IN_DBT))
def test_the_models_that_only_dbt_can_run_name_no_relation(name):
    text = re.sub("--.*", "", model_files()[name].read_text(encoding="utf-8"))
    own = re.findall(r"(\w+)(?: \([\w, ]+\))? as \(", text)
    assert set(re.findall(r"\b(?:from|join)\s+([\w.]+)", text)) <= set(own)
