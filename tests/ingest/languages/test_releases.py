import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from hashlib import md5, sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from queries import word_list_pairs

from isophone.base.errors import IsophoneError
from isophone.base.sql import scalar
from isophone.ingest.languages import asjp, cldf, glottolog
from isophone.ingest.reference_data import ingest_asjp, ingest_glottolog
from isophone.ingest.store.connection import reading, writing
from isophone.ingest.store.reference_data import store_languages
from isophone.warehouse.lexicon import lexical_distances

GLOTTOLOG = {
    "languages.csv": """\
ID,Name,Macroarea,Latitude,Longitude,ISO639P3code,Level,Family_ID,Language_ID
ural1272,Uralic,,,,,family,,
finn1317,Finnic,,,,,family,ural1272,
finn1318,Finnish,Eurasia,60.5,25,fin,language,ural1272,
esto9999,Estonian,Eurasia,0,0,ekk,language,ural1272,
savo1254,Savo,,,,,dialect,ural1272,finn1318
""",
    "classification.nex": """\
#NEXUS
BEGIN TREES;
    tree ural1272 = [&R] ((finn1318:1,esto9999:1)finn1317:1)ural1272:1;
END;
""",
    "cldf-metadata.json": json.dumps({"dc:bibliographicCitation": "2030. Glottolog 9.1. Leipzig"}),
}
ASJP = {
    "languages.csv": "ID,Glottocode,ISO639P3code\nAMOY,minn1241,nan\nSUOMI,finn1318,fin\n",
    "parameters.csv": "ID,Name\n1,*I\n2,*you\n4,this\n",
    "forms.csv": """\
Language_ID,Parameter_ID,Form,Loan
AMOY,1,nan,false
AMOY,2,None,false
AMOY,4,xx,false
SUOMI,1,nan,false
SUOMI,2,Noni,false
SUOMI,2,kkkk,true
SUOMI,4,yy,false
""",
    "cldf-metadata.json": json.dumps({"dc:bibliographicCitation": "ASJP Database (version 99)."}),
}


def release(tmp_path, files, newline="\n"):
    """Laid out as the archives are: NAME/cldf/FILES."""
    folder = tmp_path / "release" / "v1" / "cldf"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, newline=newline)
    return folder


def zipped(folder):
    root = folder.parent.parent
    return root.parent / shutil.make_archive(root, "zip", root)


def state(db):
    with reading(db) as con:
        return (
            con.execute("select name, version from raw.releases where is_official").fetchall(),
            scalar(con, "select value from raw.meta where key = 'revision'"),
        )


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


@pytest.mark.parametrize(
    "given",
    [
        lambda f: f,
        lambda f: f.parent,
        lambda f: f.parent.parent,
        lambda f: f / cldf.METADATA,
        zipped,
    ],
    ids=["cldf", "checkout", "unzipped", "metadata", "zip"],
)
def test_glottolog_takes_precedence_over_the_built_in_facts(db, tmp_path, facts, given):
    summary = ingest_glottolog(db, given(release(tmp_path, GLOTTOLOG, newline="\r\n")))
    assert summary == "Glottolog 9.1: 2 languages."
    savo, estonian, swedish = facts(db, ["savo1254", "ekk", "swe"]).values()
    assert savo["classification"] == ["ural1272", "finn1317", "finn1318", "savo1254"]
    assert (savo["latitude"], savo["macroarea"]) == (60.5, "Eurasia")
    assert (estonian["glottocode"], estonian["latitude"]) == ("esto9999", 0)
    assert swedish["subfamily"] == "Germanic"


def test_asjp_is_read_as_text_and_only_for_the_core_concepts(db, tmp_path, facts):
    assert ingest_asjp(db, release(tmp_path, ASJP)) == "ASJP 99: 2 word lists."
    assert facts(db, ["nan"], "first")["nan"]["asjp_doculect"] == "AMOY"
    with reading(db) as con:
        (row,) = (
            lexical_distances(con, word_list_pairs(["SUOMI", "AMOY", "ENGLISH"]))
            .drop_null()
            .to_pylist()
        )
    # (0 + 1/4) / 2, over 3/4 for both nan-Noni and None-nan.
    assert (row["ldnd"], row["n_concepts"]) == (pytest.approx(1 / 6, abs=1e-5), 2)


def test_a_release_replaces_the_one_before_and_outlasts_later_ingests(db, tmp_path):
    ingest_asjp(db, release(tmp_path, ASJP))
    fewer = {"forms.csv": "Language_ID,Parameter_ID,Form,Loan\nAMOY,1,gua,false\n"}
    ingest_asjp(db, release(tmp_path, fewer))
    with writing(db) as con:
        store_languages(con, [])
        assert con.execute("select form from raw.asjp_forms").fetchall() == [("gua",)]
        assert scalar(con, "select count(*) from raw.releases") == 2
    assert state(db) == ([("asjp", "99")], "2")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"forms.csv": "Language_ID,Form\nAMOY,a\n"}, "Parameter_ID"),
        ({"forms.csv": ASJP["forms.csv"] + "SUOMI,1"}, "Expected 4 columns"),
        ({"parameters.csv": "ID,Name\n1,I\n"}, "40 core concepts"),
        ({"cldf-metadata.json": "{"}, "Cannot read"),
    ],
)
def test_a_damaged_release_leaves_the_earlier_one(db, tmp_path, damage, cause):
    ingest_asjp(db, release(tmp_path, ASJP))
    with pytest.raises(IsophoneError, match=cause):
        ingest_asjp(db, release(tmp_path, damage))
    assert state(db) == ([("asjp", "99")], "1")
    with reading(db) as con:
        assert len(lexical_distances(con, word_list_pairs(["SUOMI", "AMOY"])).drop_null()) == 1


def test_a_cut_classification_is_refused(db, tmp_path):
    cut = {**GLOTTOLOG, "classification.nex": GLOTTOLOG["classification.nex"][:60]}
    with pytest.raises(IsophoneError, match="lacks finn1318"):
        ingest_glottolog(db, release(tmp_path, cut))


def test_the_wrong_thing_is_named_as_such(db, tmp_path, monkeypatch):
    folder = release(tmp_path, ASJP)
    for path, cause in [
        (folder, "no folder in it has languages.csv and classification.nex"),
        (folder / "forms.csv", "not a zip file"),
        (tmp_path / "absent", "absent"),
    ]:
        with pytest.raises(IsophoneError, match=cause):
            ingest_glottolog(db, path)
    monkeypatch.setattr(cldf, "MAX_FILE_BYTES", 100)
    with pytest.raises(IsophoneError, match="over the limit"):
        ingest_asjp(db, zipped(folder))


def test_the_pinned_glottolog_is_downloaded_and_checked(db, tmp_path, server, monkeypatch):
    archive = zipped(release(tmp_path, GLOTTOLOG, newline="\r\n"))
    pinned = replace(
        glottolog.GLOTTOLOG,
        url=f"{server}/{archive.name}",
        archive_hash=f"md5:{md5(archive.read_bytes()).hexdigest()}",
        languages_sha256=sha256(GLOTTOLOG["languages.csv"].encode()).hexdigest(),
    )
    monkeypatch.setattr(glottolog, "GLOTTOLOG", pinned)
    assert ingest_glottolog(db, None) == "Glottolog 9.1: 2 languages."

    archive.write_text("<html>Sign in to use this network</html>")
    with pytest.raises(IsophoneError, match="checksum is wrong"):
        ingest_glottolog(db, None)
    archive.unlink()
    with pytest.raises(IsophoneError, match=r"404.*isophone ingest glottolog PATH"):
        ingest_glottolog(db, None)


def test_the_pinned_asjp_is_told_from_another(db, tmp_path, server, monkeypatch, data):
    archive = zipped(release(tmp_path, ASJP))
    monkeypatch.setattr(asjp, "ASJP", replace(asjp.ASJP, url=f"{server}/{archive.name}"))
    with pytest.raises(IsophoneError, match="not the pinned release"):
        ingest_asjp(db, None)
    shutil.copyfile(data / "asjp" / "asjp-v20.zip", archive)
    assert ingest_asjp(db, None).startswith("ASJP 20:")


def test_the_pins_are_the_published_ones(data, read_rows):
    listed = {row["url"]: row["checksum"] or None for row in read_rows("downloads.csv")}
    for dataset in (glottolog.GLOTTOLOG, asjp.ASJP):
        assert listed[dataset.url] == dataset.archive_hash
    languages = (data / "glottolog" / "cldf" / "languages.csv").read_bytes()
    assert sha256(languages).hexdigest() == glottolog.GLOTTOLOG.languages_sha256


def test_the_real_releases_are_credited(official_db):
    with reading(official_db) as con:
        rows = con.execute("from raw.releases order by name").fetchall()
    assert [row[:3] for row in rows] == [
        ("asjp", "20", "CC BY 4.0"),
        ("glottolog", "5.1", "CC BY 4.0"),
    ]
    assert "Wichmann" in rows[0][3]


@pytest.mark.parametrize(
    ("metadata", "licence"),
    [
        ({}, None),
        ({"dc:bibliographicCitation": "", "dc:license": None}, None),
        ({"dc:license": {"name": "CC0", "url": "https://example.org"}}, "CC0"),
        ({"dc:bibliographicCitation": [], "dc:license": ["CC0", "MIT"]}, "CC0; MIT"),
    ],
)
def test_a_release_may_say_little_about_itself(tmp_path, metadata, licence):
    (tmp_path / cldf.METADATA).write_text(json.dumps(metadata))
    found = cldf.read_release(tmp_path, glottolog.GLOTTOLOG)
    assert found == cldf.Release("glottolog", None, licence, None)
