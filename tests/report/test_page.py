"""What the page says, on the real languages and on studies that are small or out of date."""

import html
import re
import shutil

import duckdb
import pytest
from queries import value
from report_examples import (
    AWKWARD,
    FIGURES,
    PLACED,
    PRIVATE_FOLDER,
    isophone_sql,
    unpacked,
    words_of,
)

from isophone.base.errors import IsophoneError
from isophone.base.sql import scalar
from isophone.ingest.store.connection import mark_changed, reading
from isophone.report.page import write_report

PLANTED_PATHS = """
    select list(path) from (
        select version as path from sources where kind = 'encoder'
        union all select path from rejected_clips
    )
"""


@pytest.fixture(scope="module")
def page(real_page):
    return real_page.read_text(encoding="utf-8")


@pytest.fixture
def report(tmp_path):
    def written(db, *options, **named):
        write_report(db, tmp_path / "report.html", *options, **named)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return written


@pytest.fixture
def edited(db):
    def copy(source, *statements):
        shutil.copy(source, db)
        with duckdb.connect(db) as con:
            for statement in statements:
                con.execute(statement)
        return db

    return copy


def test_every_view_is_there_once(page):
    assert "Encoder whisper-base" in words_of(page, "correlations-table")
    assert "Not shown" in words_of(page, "placed-odd-1-ranking")
    ids = re.findall(r' id="([^"]+)"', unpacked(page).partition('{"languages"')[0])
    assert len(ids) == len(set(ids)) and set(ids) > FIGURES


def test_the_sql_runs_as_shown(page, real_db):
    views = re.findall(r'<figure class="view" id="(.*?)"(.*?)</figure>', page, re.DOTALL)
    assert len(views) > len(FIGURES)
    for name, markup in views:
        queries = re.findall("<pre><code>(.*?)</code>", markup, re.DOTALL)
        results = [isophone_sql(real_db, html.unescape(query)) for query in queries]
        assert results and all(results), name
        if "<table" in markup:
            assert markup.count("<tr data-") == len(results[0]), name


def test_a_trees_caption_says_what_was_drawn(page, generated_db, report):
    assert "100 draws, in which each language's speakers are resampled" in words_of(
        page, "dendrogram"
    )
    unknown = report(generated_db, "o'three")
    for part in ("dendrogram", "methods-text"):
        assert "draws of the noise that is usual between speakers" in words_of(unknown, part)


def test_findings_come_from_the_marts(page, real_db):
    findings = words_of(page, "findings")
    with reading(real_db) as con:
        closest = scalar(con, "select min(lda_cosine) from language_distances")
        p, r = con.sql(
            "select mantel_p, r from mantel_tests "
            "where language_group = 'Overall' and comparison = 'emb_geo'"
        ).fetchall()[0]
        with_relative, hits = con.sql(
            "select count(*), count(*) filter (is_hit) from ("
            "select arg_min(same_family, lda_cosine) as is_hit from language_distances "
            "group by language_a having bool_or(same_family))"
        ).fetchall()[0]
    assert f"sound most alike ({closest:.2f}, 90% interval" in findings
    assert f"nearer each other tend to sound more alike (r = {r:.2f}, p = {p:.3f})" in findings
    assert (
        f"Of the {with_relative} languages with another of their family here, {hits} " in findings
    )
    assert "It sounds like a Celtic language." in findings
    assert "indigenous languages of Australia (none)" in findings
    assert "related to" not in unpacked(page)


def test_findings_follow_the_sign_and_the_p_value(generated_db, edited, report):
    db = edited(
        generated_db,
        "update mantel_tests set mantel_p = 0.01, r = -0.5 where comparison = 'emb_geo'",
        "update mantel_tests set mantel_p = 0.2, r = 0.6 where comparison = 'emb_lex'",
        "update regression_terms set model_permutation_p = 0.3",
    )
    page = report(db)
    findings = words_of(page, "findings")
    assert "nearer each other tend to sound less alike (r = −0.50, p = 0.010)" in findings
    assert "no clear link with vocabulary (r = 0.60, p = 0.200)" in findings
    assert "account for" not in findings
    assert (
        "Without coordinates, and so left out of the tests that need that: my dialect." in findings
    )
    assert "also has many, o'three, one and two" in findings
    assert "many and pacific" in words_of(page, "encoder-agreement")
    assert re.search(r"p = \S+, D = ", unpacked(page))
    assert "-voice-" not in unpacked(page)


def test_methods_state_encoder_settings_counts_and_citations(page, real_db):
    methods = words_of(page, "methods")
    with reading(real_db) as con:
        clips, used = con.sql("select count(*), count(*) filter (is_used) from clips").fetchall()[0]
        fingerprint = scalar(con, "select fingerprint from raw.encoders")
    for fact in (f"{clips:,} clips", f"left {used:,} clips", fingerprint, "999 shuffles"):
        assert fact in methods
    for author in ("Radford", "Ardila", "Törö, Suni", "Bryant & Moulton. 2004", "ASJP Database"):
        assert author in methods


def test_methods_have_no_clause_about_what_was_not_done(page, generated_db, edited, report):
    methods = words_of(page, "methods-text")
    assert "products between different speakers" in methods
    assert not re.search("joined into|cut at pauses", methods)
    plain = edited(generated_db, "update language_distances set lda_cosine_low = null")
    methods = words_of(report(plain), "methods-text")
    assert "cosine distance between language centroids" in methods
    assert not re.search("jackknife over speakers|Walther|simulated", methods)


def test_the_speakers_are_counted_once(page, real_db):
    count = value(real_db, "select count(distinct person) from main_intermediate.int_clips")
    text = words_of(page, "findings") + words_of(page, "methods-text")
    assert set(re.findall(r"(\d[\d,]*) (?:known )?speakers", text)) == {f"{count:,}"}


def test_no_gender_figure_is_drawn_without_genders(generated_db, report):
    figure = words_of(report(generated_db, "o'three"), "components-by-gender")
    assert "Not shown. It takes clips that are marked female and male" in figure


def test_no_speaker_path_or_clip_is_named(page, real_db):
    page = unpacked(page)
    with reading(real_db) as con:
        private = scalar(con, "select list(distinct speaker) || list(clip_id) from clips")
        paths = scalar(con, PLANTED_PATHS)
    assert not set(private) & set(re.findall(r"[\w-]+", page))
    assert all(PRIVATE_FOLDER in path for path in paths) and len(paths) == 2
    # A path may be escaped, wrapped or cut short, so each of its telling parts is looked for.
    for part in ("someone", "checkpoints", "Rivke", real_db.parent.parent.name):
        assert part not in page


def test_a_study_of_speakers_must_be_asked_for(generated_db, edited, report, tmp_path):
    db = edited(generated_db, "update spaces set unit = 'speaker'")
    with pytest.raises(IsophoneError, match="--include-private"):
        report(db, "two")
    assert not (tmp_path / "report.html").exists()
    assert "How 2 speakers sound" in report(db, "two", include_private=True)


def test_two_languages_get_raw_distances_and_reasons(generated_db, report):
    page = report(generated_db, "two")
    assert "Standard Estonian and Finnish have a cosine distance of 0." in words_of(
        page, "findings"
    )
    assert "Not shown. It takes three languages" in words_of(page, "dendrogram")
    assert "one axis" in words_of(page, "distance-heat-map")
    methods = words_of(page, "methods")
    assert "computed beforehand" in methods
    assert not re.search("LUFS|discriminant|UPGMA|exponentiated", methods)


def test_one_language_has_nothing_to_compare(generated_db, report):
    assert "nothing to compare" in words_of(report(generated_db, "one"), "findings")


def test_unknown_languages_keep_their_speech_views(generated_db, report):
    page = report(generated_db, "o'three")
    assert all(name in words_of(page, "languages") for name in AWKWARD)
    assert "Not shown" not in words_of(page, "dendrogram")
    assert "has coordinates" in words_of(page, "world-map")
    assert "<code>isophone ingest overrides</code>" in page
    assert "</script><b>" not in page


def test_a_placed_set_alone_makes_a_report(atlas_db, edited, report):
    db = edited(
        atlas_db,
        PLACED,
        "delete from placed_sets where language != 'gla'",
        "update spaces set n_languages = 0, space_size = null",
        *(f"delete from {mart}" for mart in ("language_samples", "languages", "quality_findings")),
    )
    page = report(db)
    assert "<h1>What Scottish Gaelic sounds like</h1>" in page
    assert "Not shown" not in words_of(page, "placed-gla-ranking") and "Welsh" in unpacked(page)
    assert "no trees, maps or correlations" in page


def test_stale_marts_are_announced_first(generated_db, edited, report, page):
    db = edited(generated_db)
    with duckdb.connect(db) as con:
        mark_changed(con)
    stale = report(db, "two")
    assert re.search(r'role="alert">The marts are stale.*?<h1>', stale, re.DOTALL)
    assert "The marts were out of date" in unpacked(stale).partition('"figures"')[2]
    assert 'role="alert"' not in unpacked(page)


def test_a_failed_build_shows_what_it_has(generated_db, edited, report):
    failed = "update main_intermediate.build_log set has_failed = true"
    page = report(edited(generated_db, failed, "drop table tree_nodes"), "o'three")
    assert 'role="alert">The last build failed' in page
    assert "Not shown. The last build failed" in words_of(page, "dendrogram")
    assert "Not shown" not in words_of(page, "lda-scatter")


def test_what_cannot_be_reported_is_explained(generated_db, edited, report):
    with pytest.raises(IsophoneError, match="no encoder 'other'"):
        report(generated_db, "other")
    with pytest.raises(IsophoneError, match=r"trees.*isophone build"):
        report(edited(generated_db, "drop table trees"))
