import tarfile

import pytest
from corpus_files import pack, rows

from isophone.base.errors import IsophoneError
from isophone.ingest import archives
from isophone.ingest.corpora.containers import unpack

CLIP = "fi/0A42eBNqp2Q__U__S0---0753.910-0762.010.wav"
each_kind = pytest.mark.parametrize("name", ["fi.zip", "fi.tar.gz"])


@each_kind
def test_no_member_is_written_outside_the_scratch_folder(tmp_path, name):
    names = ["../up.wav", "a/../../up.wav", "..\\up.wav", f"{tmp_path}/absolute.wav", "a/fine.wav"]
    archive = pack(tmp_path / name, names)
    scratch = tmp_path / "deep/scratch"
    found = dict(unpack(str(archive), [*names, "absent.wav"], scratch))
    assert found["a/fine.wav"].read_text() == "audio of a/fine.wav"
    written = {file for file in tmp_path.rglob("*") if file.is_file()} - {archive}
    assert written == set(found.values())
    assert {file.parent for file in written} == {scratch}


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_and_devices_are_not_unpacked(tmp_path, kind):
    (tmp_path / "private.wav").write_text("private")
    entry = tarfile.TarInfo("a.wav")
    entry.type, entry.linkname = kind, str(tmp_path / "private.wav")
    with tarfile.open(tmp_path / "links.tar", "w") as opened:
        opened.addfile(entry)
    assert list(unpack(str(tmp_path / "links.tar"), ["a.wav"], tmp_path / "scratch")) == []


@each_kind
@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("FREE_BYTES", 1000, "expands to over 100 times"),
        ("MAX_MEMBER_BYTES", 1000, "holds a file of over"),
        ("MAX_MEMBERS", 0, "holds over 0 files"),
    ],
)
def test_limits_hold_in_listing_and_unpacking(tmp_path, monkeypatch, name, limit, value, message):
    archive = pack(tmp_path / name, {CLIP: bytes(1_000_000)})
    assert len(rows(archive)) == 1
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(IsophoneError, match=message):
        rows(archive)
    with pytest.raises(IsophoneError, match=message):
        list(unpack(str(archive), [CLIP], tmp_path / "scratch"))
    assert not (tmp_path / "scratch").exists()


def test_a_huge_header_is_not_read_into_memory(tmp_path):
    entry = tarfile.TarInfo("header")
    entry.type, entry.size = tarfile.XHDTYPE, 2**32
    (tmp_path / "fi.tar").write_bytes(entry.tobuf() + bytes(20 * 2**20))
    with pytest.raises(IsophoneError, match="has a header of over"):
        rows(tmp_path / "fi.tar")


@each_kind
def test_a_download_cut_short_is_explained(tmp_path, name):
    archive = pack(tmp_path / name, {CLIP: "".join(map(str, range(5000)))})
    archive.write_bytes(archive.read_bytes()[:2000])
    with pytest.raises(IsophoneError, match="download it again"):
        list(unpack(str(archive), [CLIP], tmp_path / "scratch"))
