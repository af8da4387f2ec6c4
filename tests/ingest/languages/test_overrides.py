import shutil

import pyarrow as pa
import pytest
from generated import ingest_vectors, vector_table

from isophone import Warehouse
from isophone.base.errors import IsophoneError
from isophone.ingest.reference_data import ingest_overrides

HEADER = "language,name,glottocode,latitude,longitude,asjp_doculect\n"


@pytest.fixture
def override(tmp_path):
    def ingest(db, text, encoding="utf-8"):
        path = tmp_path / "overrides.csv"
        path.write_bytes(text.encode(encoding))
        return ingest_overrides(db, path)

    return ingest


def pick(row, columns):
    return tuple(row[column] for column in columns.split())


def test_a_glottocode_brings_its_facts(db, override, facts):
    rows = "my_village,,finn1318,,,\nfi,,,,,\nsq,,gheg1238,,,\n"
    assert override(db, HEADER + rows) == "Overrides for 2 languages."
    own, albanian = facts(db, ["my_village", "als"]).values()
    columns = "name base_language subfamily asjp_doculect"
    assert pick(own, columns) == ("my_village", "fin", "Uralic", "FINNISH")
    assert pick(albanian, columns) == ("Gheg Albanian", "als", "Albanian", "ALBANIAN_GHEG")


def test_each_fact_can_be_set_alone_and_beats_the_releases(official_db, tmp_path, override, facts):
    db = tmp_path / "copy.duckdb"
    shutil.copy(official_db, db)
    rows = "zh-TW,,,25.03,121.56,\nca,Català,,,,valencian\nsr,,,,,None\neo,,,0,0,\n"
    override(db, HEADER + rows)
    taiwan, catalan, serbian, esperanto = facts(db, ["cmn-tw", "cat", "srp", "epo"]).values()
    assert pick(taiwan, "latitude longitude asjp_doculect") == (25.03, 121.56, "MANDARIN")
    assert pick(catalan, "name latitude asjp_doculect") == ("Català", 41.453, "VALENCIAN")
    assert pick(serbian, "asjp_doculect no_word_list_reason") == (None, "the overrides withhold it")
    assert esperanto["latitude"] == 0


def test_a_new_file_replaces_the_old_and_a_bare_header_clears(db, override, facts):
    before = facts(db, ["fin", "swe"])
    override(db, HEADER + "fin,Suomi,,,,\n")
    override(db, HEADER + "swe,Svenska,,,,\n")
    assert [row["name"] for row in facts(db, ["fin", "swe"]).values()] == ["Finnish", "Svenska"]
    override(db, HEADER)
    assert facts(db, ["fin", "swe"]) == before


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("language,latitude,longitude,name\nno,60.5,-5.25,Målform\nnan,NA,NA,Tâi-gí\n", "utf-8"),
        ("Language;Lat;Long;Name\r\nno;60,5;-5,25;Målform\r\n;;;\r\nnan;;;Tâi-gí\r\n", "utf-8-sig"),
        (
            "Sites\n\nlanguage\tlat\tlon\tname\nno\t60.5°\t−5.25°\tMålform\nnan\t\t\tTâi-gí",
            "utf-16",
        ),
    ],
)
def test_files_as_spreadsheets_save_them(db, override, facts, text, encoding):
    override(db, text, encoding)
    norwegian, min_nan = facts(db, ["nob", "nan"]).values()
    assert pick(norwegian, "name latitude longitude") == ("Målform", 60.5, -5.25)
    assert pick(min_nan, "name latitude") == ("Tâi-gí", 24.5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,,fin1318,,,", "line 2: Glottolog has no glottocode fin1318. Did you mean finn1318"),
        ("x,,,,,FINISH", "line 2: there is no word list FINISH. Did you mean FINNISH"),
        ("x,,,,,THURAWAL", "isophone ingest asjp"),
        ("x,,,121.5,25,", "latitude 121.5 is not between -90 and 90"),
        ("x,,,25,,", "both latitude and longitude"),
        ("x,,,25 or so,30,", "not a number"),
        ("x,,,60,5,25,5,", "line 2 has 8 cells"),
        (",,finn1318,,,", "line 2 has no language"),
        ("fi,A,,,,\nFinnish,B,,,,", "line 3: fin is also on line 2"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(db, override, facts, rows, message):
    override(db, HEADER + "fin,Suomi,,,,\n")
    with pytest.raises(IsophoneError, match=message):
        override(db, HEADER + rows)
    assert facts(db, ["fin"])["fin"]["name"] == "Suomi"


def test_a_value_of_a_column_is_no_language_code(db, override, facts, capsys):
    table = vector_table(["fi", "et"], clips=2)
    villages = pa.array(["ekk-latn", "FI", "Swedish", "fi"])
    ingest_vectors(Warehouse(db), table.append_column("village", villages))
    override(db, "language,name\nekk-latn,A village\nFI,Another\nfi,Suomi\nSwedish,Svenska\n")
    assert "not as languages: FI, ekk-latn" in capsys.readouterr().err
    names = [row["name"] for row in facts(db, ["ekk", "fin", "swe"]).values()]
    assert names == ["Standard Estonian", "Suomi", "Svenska"]


def test_what_would_have_no_effect_is_pointed_out(db, override, capsys):
    with pytest.raises(IsophoneError, match="nothing to override"):
        override(db, "language,notes\nfin,x\n")
    override(db, "language,name,glotocode\nmy_vilage,Ours,finn1318\n")
    notices = capsys.readouterr().err
    assert "glotocode is not used. Did you mean glottocode?" in notices
    assert "only once ingested: my_vilage" in notices
