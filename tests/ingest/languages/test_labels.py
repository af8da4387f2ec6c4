import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isophone.ingest.languages import resolve_encoder_labels, resolve_labels
from isophone.ingest.languages.classification import built_in_tree
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.languages.notices import resolve_and_report
from isophone.ingest.languages.shipped import shipped_rows
from isophone.ingest.store.connection import writing
from isophone.ingest.store.reference_data import store_languages

CORPUS_LABELS = {source: labels.split() for source, labels in shipped_rows("corpus_labels.csv")}
CODES = sorted({label for labels in CORPUS_LABELS.values() for label in labels})
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
tags = st.lists(st.sampled_from([*CODES, "x", "TW", "Latn", "north", "2"]), min_size=1, max_size=4)
labels = st.one_of(st.text(), st.sampled_from(CODES), tags.map("-".join), tags.map("_".join))

SPELLINGS = {
    "swe": ["sv", "sv-SE", "sv_se", "SWE", "Swe", "swed1254", "Swedish", " swedish ", "sv-FI"],
    "deu": ["de", "ger", "de-CH", "deu_Latn", "<|de|>", "GERMAN"],
    "heb": ["he", "iw", "iw: Hebrew", "he_il", "Hebrew", "Modern Hebrew"],
    "eng": ["en", "En", "EN", "en-GB", "en_us", "en-Latn-US"],
    "cmn": ["zh", "zho", "chi", "zh-CN", "zh-Hans", "cmn_hans_cn", "cmn-HK", "Chinese", "Mandarin"],
    "cmn-tw": ["zh-TW", "zh-Hant-TW", "cmn_tw", "Taiwanese Mandarin"],
    "yue": ["yue_hant_hk", "zh-yue", "Cantonese"],
    "yue-hk": ["zh-HK", "zh_Hant_HK"],
    "roh-sursilv": ["rm-sursilv", "rm-CH-sursilv", "surs1244"],
    "nob": ["no", "No", "nor", "nb-NO", "Norwegian", "Norwegian Bokmal"],
    "nan": ["nan", "NaN", "nan-tw", "Min Nan"],
    "lav": ["lv", "lvs", "Latvian"],
    "pes": ["fa", "fas", "per", "fa_ir", "Persian", "Farsi"],
    "prs": ["fa-AF"],
    "kmr": ["ku", "kmr-IQ"],
    "ckb": ["ku-Arab-IQ", "Sorani"],
    "spa": ["es_419", "es-MX"],
    "ron": ["mo", "mol", "rum"],
    "mri": ["Māori", "Ma\N{COMBINING MACRON}ori", "maori"],
    "plt": ["mg", "mlg"],
    "ydd": ["yi", "YI", "yid", "Yiddish"],
    "iii": ["ii", "Nuosu", "Sichuan Yi"],
    "fin": ["FI", "Fi", "FIN", "Fin"],
    "kor": ["ko", "KO", "Ko-KR"],
    "ewe": ["ee", "Ewe", "EWE"],
    "lao": ["lo", "Lao", "LAO"],
    "luo": ["Luo", "luo_ke"],
    "vep": ["Vep", "VEP"],
    "zsm": ["ms", "Malay"],
    "tbh": ["Dharawal", "thur1254"],
    "savo1254": ["SAVO1254"],
    "eng-x-scouse": ["en-x-scouse", "en_GB_x_Scouse"],
}


@pytest.mark.parametrize("key", SPELLINGS)
def test_spellings_of_one_language_share_its_key(key):
    found = resolve_labels([key, *SPELLINGS[key]])
    assert {label: one.key for label, one in found.items()} == dict.fromkeys(found, key)
    assert all(language.is_known for language in found.values())


@pytest.mark.parametrize(
    "label",
    [
        "my_village",
        "site-2",
        "be_north",
        "be_ne",
        "spk_001",
        "eng-site2",
        "und",
        "abcd1234",
        "Oslo",
    ],
)
def test_a_label_of_the_users_own_is_kept(label):
    language = resolve_label(label)
    assert (language.key, language.name, language.is_known) == (label, label, False)


@pytest.mark.parametrize(
    "name",
    [
        "Tonga",
        "Basa",
        "Ga",
        "Mon",
        "Kom",
        "Yi",
        "Ho",
        "Bo",
        "Wa",
        "Kol",
        "Tat",
        "Bru",
        "Rai",
        "HO",
        "WA",
        "Phu-Thai",
    ],
)
def test_an_ambiguous_name_is_not_guessed(name):
    assert not resolve_label(name).is_known


def test_no_name_becomes_another_language_by_its_code():
    for name, keys in shipped_rows("name_bearers.csv.gz"):
        language = resolve_label(name.title())
        if len(name) <= 3 and language.is_known and name != "en":
            assert language in resolve_labels(keys.split()).values(), name


def test_ingest_says_what_a_doubtful_label_could_mean(capsys):
    resolve_and_report(["Yi", "yi", "MON", "EN", "ko"])
    capitals, ambiguous = capsys.readouterr().err.splitlines()
    assert all(part in capitals for part in ("MON is read as the code of", "mnw (Mon)"))
    assert all(part in ambiguous for part in ("Yi is ambiguous", "ydd (", "iii ("))


def test_the_malay_of_mms_is_the_malay_of_the_corpora():
    predicted = resolve_encoder_labels(["ind", "zlm"])["zlm"].key
    assert {resolve_label(spoken).base_language for spoken in ("ms_my", "zlm")} == {predicted}
    assert [each.key for each in resolve_encoder_labels(["zlm", "zsm"]).values()] == ["zlm", "zsm"]


@pytest.mark.parametrize("source", CORPUS_LABELS)
def test_the_labels_of_a_corpus_or_encoder_are_all_known_and_stay_apart(source):
    languages = resolve_labels(CORPUS_LABELS[source]).values()
    assert all(language.glottocode in built_in_tree() for language in languages)
    assert len({language.key for language in languages}) == len(CORPUS_LABELS[source])


def test_the_papers_codes_locales_and_names_agree(read_rows):
    for row in read_rows("paper/languages.csv"):
        language = resolve_label(row["iso"])
        assert language.glottocode == row["glottocode"]
        assert resolve_label(row["cv_locale"]).base_language == language.base_language
        assert resolve_label(row["name"]).key == language.key or row["name"] == "Basa"


def test_the_chosen_tables_point_at_things_that_exist():
    keys = [row[1] for name in ("aliases.csv", "names.csv") for row in shipped_rows(name)]
    keys += [
        row[0] for name in ("varieties.csv", "standard_lists.csv") for row in shipped_rows(name)
    ]
    for key, language in resolve_labels(keys).items():
        assert language.key == key
        assert language.glottocode in built_in_tree()


def test_old_encoder_codes_match_the_corpus():
    """VoxLingua107 calls Hebrew `iw` and Javanese `jw`; a join on the raw codes loses both."""
    for corpus, predicted in [("he_il", "iw: Hebrew"), ("jv_id", "jw: Javanese")]:
        assert resolve_label(corpus) == resolve_label(predicted)


@pytest.mark.parametrize(
    ("variety", "label", "is_covered"),
    [
        ("zh-TW", "zh", True),
        ("nb-NO", "no", True),
        ("fil_ph", "tl", True),
        ("savo1254", "fi", True),
        ("zh-HK", "yue", True),
        ("zh-HK", "zh", False),
        ("nn-NO", "no", False),
        ("zlm", "ms", True),
        ("id", "ms", False),
        ("my_village", "my", False),
    ],
)
def test_which_encoder_label_covers_a_variety(variety, label, is_covered):
    assert (
        resolve_label(variety).base_language == resolve_label(label).base_language
    ) == is_covered


def test_every_code_and_glottocode_gives_a_key_that_resolves_to_itself():
    codes = [*built_in_tree(), *(row[0] for row in shipped_rows("codes.csv.gz"))]
    for language in resolve_labels(codes).values():
        assert language.is_known
        assert resolve_label(language.key) == language


@seeded
@given(labels)
def test_resolving_a_key_gives_itself(label):
    language = resolve_label(label)
    assert resolve_label(language.key) == language


@seeded
@given(st.lists(labels, max_size=6))
def test_a_label_does_not_depend_on_its_company_or_the_order(some):
    alone = {label: resolve_labels([label])[label] for label in some}
    assert resolve_labels(reversed(some)) == alone


@seeded
@given(st.sampled_from(CODES), st.sampled_from([str.upper, str.lower]), st.sampled_from("-_"))
def test_case_separator_and_padding_do_not_matter(code, case, separator):
    typed = case(code).replace("-", separator).replace("_", separator)
    assert resolve_label(f" {typed}\t") == resolve_label(code)


@seeded
@given(st.sampled_from(CODES), st.sampled_from(["_north", "-village", "_2", "-001", " old"]))
def test_a_suffix_of_the_users_is_never_dropped(code, suffix):
    assert resolve_label(code + suffix).key == code + suffix


def test_resolving_is_silent_and_loads_no_heavy_library():
    script = (
        "import sys; from isophone.ingest.languages import resolve_labels;"
        "resolve_labels(['iw', 'Tonga', 'stan1293', 'mine']);"
        "assert not {'qq', 'pooch', 'pyarrow', 'numpy'} & set(sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_storing_twice_keeps_one_row_for_each_language(db):
    with writing(db) as con:
        store_languages(con, resolve_labels(["fi", "Finnish", "o'clock"]).values())
        store_languages(con, resolve_labels(["fin", "no"]).values())
        rows = con.execute("select language, is_known from raw.languages order by 1").fetchall()
        releases = con.execute("select name, is_official from raw.releases order by 1").fetchall()
    assert rows == [("fin", True), ("nob", True), ("o'clock", False)]
    assert releases == [("asjp", False), ("glottolog", False)]
