"""What an analyst meets first: the overview, two warehouses side by side, and what to cite."""

import json
import re
import shutil
from pathlib import Path

import duckdb
import pytest
import yaml
from queries import rows, value
from typer.testing import CliRunner

from isophone import Warehouse
from isophone.base.sql import literal
from isophone.cli import app

CALLS = [
    "nearest_languages('spa', k := 3{})",
    "language_clusters(k := 2{})",
    "explain_pair('spa', 'ita'{})",
]


def printed(db, *arguments):
    result = CliRunner().invoke(app, ["sql", *arguments, "--db", str(db)])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def subset(atlas_db, tmp_path_factory):
    db = Path(shutil.copy(atlas_db, tmp_path_factory.mktemp("subset")))
    Warehouse(db).build(languages=["Italic", "Basque"], use_atlas=False, n_permutations=19)
    return db


@pytest.mark.parametrize("call", CALLS)
def test_a_macro_of_an_attached_warehouse_answers_from_that_one(atlas_db, subset, call):
    plain, attach = call.format(""), f"attach {literal(str(subset))} as sub (read_only);"
    own, first = (rows(db, f"from {plain}") for db in (subset, atlas_db))
    assert own != first
    named = call.format(", warehouse := 'sub'")
    for query in (f"from sub.{plain}", f"from \"Sub\".main.{plain} where 'é)' != 'sub.{{}}('"):
        found = Warehouse(atlas_db).sql(attach + query)
        assert [tuple(row.values()) for row in found.to_pylist()] == own
    assert rows(atlas_db, f"{attach} from {named}") == own
    assert rows(atlas_db, f"{attach} use sub; from {plain}") == own
    assert rows(atlas_db, f"{attach} from {plain}") == first
    with pytest.raises(duckdb.InvalidInputException, match="warehouse :="):
        rows(atlas_db, f"{attach} from sub.{plain}")


def test_every_statement_is_printed(atlas_db):
    query = "select 'a;b' as one; set threads = 1; select 2 as two -- the end"
    assert printed(atlas_db, query, "--format", "csv").split() == ["one", "a;b", "two", "2"]
    assert json.loads(printed(atlas_db, "set threads = 1", "--format", "json")) == [{"done": True}]
    assert Warehouse(atlas_db).sql("select 1; select ? as n", [3]).to_pylist() == [{"n": 3}]


def test_the_examples_of_the_overview_run(atlas_db):
    overview = printed("nowhere.duckdb")
    assert "{%" not in overview
    queries = re.findall(r"^    ((?:select|from) .*)", overview, re.M)
    answered = [query for query in queries if "my language" not in query and rows(atlas_db, query)]
    assert len(answered) >= 9


def test_a_pair_has_its_names_and_geography_one_correlation(atlas_db):
    pair = "select name_a, name_b from language_distances where (language_a, language_b) = (?, ?)"
    assert rows(atlas_db, pair, "fin", "deu") == [("Finnish", "German")]
    assert rows(atlas_db, pair, "deu", "fin") == [("German", "Finnish")]
    for column, measure in {"emb_geo": "geographic_km", "emb_lex": "lexical_ldnd"}.items():
        overall = "where language_group = 'Overall'"
        alone = "where controls = 'none'"
        found = [
            value(atlas_db, f"select {column} from distance_correlations {overall}"),
            value(atlas_db, f"select r from mantel_tests {overall} and comparison = ?", column),
            value(
                atlas_db, f"select r from controlled_correlations {alone} and measure = ?", measure
            ),
        ]
        assert found == pytest.approx([found[0]] * 3, abs=1e-12)


def test_the_citation_is_that_of_the_citation_file(atlas_db):
    cff = yaml.safe_load((Path(__file__).parents[2] / "CITATION.cff").read_text("utf-8"))
    ((version, citation),) = rows(
        atlas_db, "select version, citation from sources where name = 'isophone'"
    )
    assert version == cff["version"]
    assert citation == f"{cff['authors'][0]['name']}. {cff['title']}. Version {version}"
