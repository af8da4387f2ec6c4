"""Every macro and option finds a language by any code or name, and a list takes families."""

import duckdb
import pytest
from generated import ingest_vectors, vector_table
from queries import column, rows, study_facts

from isophone import IsophoneError, Warehouse
from isophone.ingest.store.connection import reading
from isophone.warehouse.facts import language_facts
from isophone.warehouse.groups import families_among
from isophone.warehouse.matrix import study_names
from isophone.warehouse.names import Names
from isophone.warehouse.publishing import choose_space

SPELLINGS = {
    "fin": ["fin", "fi", "FI", "Finnish", " finnish ", "finn1318", "fi-FI", "fi_FI"],
    "ekk": ["est", "et", "Estonian", "Standard Estonian"],
    "deu": ["ger", "de-AT", "German"],
    "roh": ["rm", "Romansh"],
}


def in_sql(db, text):
    """The language that is missing from its own neighbours."""
    query = (
        "select language from languages except select neighbor from nearest_languages(?, k := 99)"
    )
    return column(db, query, text)


@pytest.fixture(scope="module")
def names(atlas_db):
    with reading(atlas_db) as con:
        return study_names(con, choose_space(con))


@pytest.mark.parametrize("key", SPELLINGS)
def test_sql_and_python_take_any_code_or_name(atlas_db, names, key):
    for text in SPELLINGS[key]:
        assert (in_sql(atlas_db, text), names.one(text)) == ([key], key), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Finish", r"nearest name is Finnish \(fin\)"),
        ("it's", "There is no"),
        ("Italic", "There is no"),
    ],
)
def test_a_miss_suggests_the_nearest(atlas_db, names, text, message):
    with pytest.raises(duckdb.InvalidInputException, match=message):
        in_sql(atlas_db, text)
    with pytest.raises(duckdb.InvalidInputException, match=message):
        rows(atlas_db, "from explain_pair('fi', ?)", text)
    with pytest.raises(IsophoneError, match=message):
        names.one(text)


def test_a_language_with_several_varieties_names_none_of_them(villages_db):
    assert in_sql(villages_db, "nova ves") == ["Nová Ves"]
    with pytest.raises(duckdb.InvalidInputException, match=r"could be .*Brod"):
        in_sql(villages_db, "Slovak")


def test_a_list_takes_families(atlas_db, tmp_path):
    italic = column(atlas_db, "select language from languages where subfamily = 'Italic'")
    warehouse, wanted = Warehouse(atlas_db), sorted([*italic, "eus"])
    assert sorted(study_facts(atlas_db, languages=["italic", "Basque"])) == wanted
    part, whole = warehouse.distance_matrix(languages=["Italic", "eu"]), warehouse.distance_matrix()
    assert (part.labels, part["spa", "eus"]) == (wanted, whole["spa", "eus"])
    (file,) = warehouse.export("matrix", tmp_path, languages=["Italic", "eu"])
    assert file.read_text().splitlines()[0].split(",")[1:] == wanted
    with pytest.raises(IsophoneError, match="nearest name is the family Italic"):
        study_facts(atlas_db, languages=["Italik"])


def test_an_exact_spelling_comes_first():
    names = Names([{"language": "gle", "name": "Irish"}, {"language": "gaa", "name": "Ga"}], "")
    assert (names.one("ga"), names.one("Ga")) == ("gle", "gaa")


def test_a_label_that_is_nearly_a_name_is_said_to_be(warehouse, capsys):
    ingest_vectors(warehouse, vector_table(["Mboshi", "my village"]))
    notices = capsys.readouterr().err
    assert "If Mboshi means Mbosi, write mdw." in notices and "If my village" not in notices


def test_a_creole_is_in_no_group_of_its_lexifier(atlas_db):
    with reading(atlas_db) as con:
        facts = language_facts(con, ["eng", "afr", "tpi", "kri", "fra", "hat", "frc"])
    assert {key for key, row in facts.items() if row["is_contact"]} == {"tpi", "kri", "hat"}
    families = families_among(facts, list(facts.values()))
    assert families["Germanic"] == Names(facts.values(), "").many(["Germanic"]) == {"eng", "afr"}
    assert families["Germanic-based"] == {"tpi", "kri"}
    assert families["Indo-European"] == {"eng", "afr", "fra", "frc"}
