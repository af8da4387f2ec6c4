import tarfile
from collections import Counter

import pytest
from corpus_files import brief, pack, rows, write

from isophone.ingest.corpora.containers import unpack
from isophone.ingest.corpora.recognition import read_corpus

RELEASE = "cv-corpus-17.0-2024-03-15"
HEADER = "client_id\tpath\tsentence\tgender\tlocale\n"


def table(locale, *numbers, sentence="Hei"):
    line = "007\tcommon_voice_{0}_{1}.mp3\t{2}\tfemale_feminine\t{0}\n"
    return HEADER + "".join(line.format(locale, number, sentence) for number in numbers)


def locale_files(locale, **tables):
    clips = {f"clips/common_voice_{locale}_{number}.mp3": f"clip {number}" for number in (1, 2, 3)}
    files = clips | {f"{name}.tsv": text for name, text in tables.items()}
    return {f"{RELEASE}/{locale}/{name}": content for name, content in files.items()}


def test_quotes_in_sentences_merge_no_rows(tmp_path):
    sentences = ['"It opens', "and goes on", 'and closes"']
    lines = [table("no", n, sentence=s).removeprefix(HEADER) for n, s in enumerate(sentences, 1)]
    found = rows(write(tmp_path, locale_files("no", test=HEADER + "".join(lines))))
    assert [row.attributes["sentence"] for row in found] == sentences
    assert {(*row[1:4], row.problem) for row in found} == {("no", "007", "female", None)}


def test_only_one_clip_table_is_read_and_ragged_rows_are_named(tmp_path):
    files = locale_files(
        "nan",
        test=table("nan", 1) + table("nan", 2, sentence="a\ttab").removeprefix(HEADER),
        validated=table("nan", 1, 2, 3),
        reported=b'sentence\treason\n"broken\nover\tmany\tlines\xff\n',
    )
    kept, ragged = rows(write(tmp_path, files), split="test")
    assert (kept.label, kept.problem) == ("nan", None)
    assert ragged.problem.startswith("test.tsv, line 3 has 6 cells")


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("sizes", "count"),
    [
        ({"test": 25, "validated": 90}, 25),
        ({"test": 24, "validated": 90}, 90),
        ({"test": 2, "validated": 12, "other": 90}, 12),
        ({"test": 0, "validated": 3}, 3),
        ({"test": 2, "dev": 3, "train": 40}, 40),
        ({"test": 0, "validated": 0, "other": 30, "invalidated": 50}, 30),
    ],
)
def test_a_small_locale_is_read_from_a_larger_split(tmp_path, capsys, packed, sizes, count):
    files = locale_files("fi", **{name: table("fi", *range(n)) for name, n in sizes.items()})
    path = pack(tmp_path / f"{RELEASE}-fi.tar.gz", files) if packed else write(tmp_path, files)
    assert len(rows(path)) == count
    assert ("read as --split" in capsys.readouterr().err) == (count != sizes["test"])


def test_a_split_holds_for_each_locale_and_all_share_a_name(tmp_path):
    write(tmp_path, locale_files("fi", test=table("fi", 1), validated=table("fi", 1, 2)))
    write(tmp_path, locale_files("et", test=HEADER, validated=table("et", 1, 2, 3)))
    assert Counter(row.label for row in rows(tmp_path)) == {"fi": 2, "et": 3}
    assert Counter(row.label for row in rows(tmp_path, split="test")) == {"fi": 1}
    paths = [tmp_path, tmp_path / RELEASE / "fi", tmp_path / RELEASE / "et/validated.tsv"]
    assert {(c.name, c.licence) for c in map(read_corpus, paths)} == {(RELEASE, "CC0-1.0")}


def test_recordings_beside_a_locale_are_not_lost(tmp_path):
    write(tmp_path, locale_files("fi", test=table("fi", 1)))
    write(tmp_path / RELEASE, ["vep/story.wav"])
    assert [row[1:3] for row in rows(tmp_path / RELEASE)] == [("fi", "007"), ("vep", None)]


@pytest.mark.parametrize("name", [f"{RELEASE}-fi.tar.gz", "download.tar"])
def test_an_archive_is_listed_and_only_wanted_clips_come_out(tmp_path, name):
    files = locale_files("fi", validated=table("fi", 1, 2, 3), test=table("fi", 2, 3, 4))
    archive = pack(tmp_path / name, files)
    corpus = read_corpus(archive, split="test")
    found = list(corpus.recordings)
    assert (corpus.name, {row.path for row in found}) == (RELEASE, {str(archive)})
    unpacked = unpack(str(archive), [row.member for row in found[1:]], tmp_path / "scratch")
    assert [(member, file.read_text()) for member, file in unpacked] == [
        (found[1].member, "clip 3")
    ]
    assert len(list((tmp_path / "scratch").iterdir())) == 1


def test_a_locale_beside_its_archive_counts_once(tmp_path):
    finnish = locale_files("fi", test=table("fi", 1))
    pack(write(tmp_path, finnish) / "fi.tar.gz", finnish)
    pack(tmp_path / "et.tar.gz", locale_files("et", test=table("et", 1)))
    early = {"clips/common_voice_cy_1.mp3": "", "test.tsv": "client_id\tpath\nid\ta.mp3\n"}
    pack(tmp_path / "welsh.tar.gz", early)
    assert [(row.label, bool(row.member)) for row in rows(tmp_path)] == [
        ("fi", False),
        ("et", True),
        ("welsh", True),
    ]


def spontaneous_files(*splits):
    folder = "sps-corpus-1.0-2025-09-05-sco"
    names = [f"spontaneous-speech-sco-{number}.mp3" for number in range(len(splits))]
    lines = [f"abc\t{name}\tScots\t{split}\n" for name, split in zip(names, splits, strict=True)]
    return {f"{folder}/audios/{name}": name for name in names} | {
        f"{folder}/ss-corpus-sco.tsv": "client_id\taudio_file\tlanguage\tsplit\n" + "".join(lines),
        f"{folder}/ss-reported-audios-sco.tsv": "client_id\taudio_file\nabc\tbad.mp3\n",
    }


@pytest.mark.parametrize(
    ("splits", "asked", "count"),
    [
        (["test"] * 25 + ["train", "unassigned"], None, 25),
        (["test", "train", "unassigned"], None, 2),
        (["test", "train", "unassigned"], "test", 1),
        (["dev", "train", "unassigned"], None, 2),
        (["unassigned", ""], None, 2),
        (["test", "train", "unassigned"], "all", 3),
    ],
)
def test_spontaneous_speech(tmp_path, splits, asked, count):
    files = spontaneous_files(*splits)
    folder, archive = write(tmp_path / "plain", files), pack(tmp_path / "sco.tar.gz", files)
    expected = [(name, "sco", "abc") for name in list(files)[:count]]
    assert brief(rows(folder, split=asked), folder, "label", "speaker") == expected
    assert [(r.member, r.label, r.speaker) for r in rows(archive, split=asked)] == expected
    assert read_corpus(archive).name == "sps-corpus-1.0-2025-09-05"


@pytest.mark.parametrize(
    ("release", "counts"),
    [("common_voice_6.1", {"sv-SE": 6, "tr": 6, "zh-HK": 6}), ("common_voice_recent", {"tw": 8})],
)
def test_real_releases_give_the_same_audio_packed_and_unpacked(data, tmp_path, release, counts):
    found = rows(data / "layouts" / release)
    assert Counter(row.label for row in found) == counts
    with tarfile.open(archive := tmp_path / "release.tar.gz", "w:gz") as opened:
        opened.add(data / "layouts" / release, release)
    packed = rows(archive)
    files = dict(unpack(str(archive), [row.member for row in packed], tmp_path / "scratch"))
    for plain, row in zip(found, packed, strict=True):
        assert plain[1:7] == row[1:7]
        assert files[row.member].read_bytes() == (data / plain.path).read_bytes()
