import csv
import datetime
import io
import json
import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus_files import rows, workbook, write

from isophone.base.errors import IsophoneError
from isophone.ingest.tables import text_files, workbooks
from isophone.ingest.tables.cells import parse_number
from isophone.ingest.tables.reading import read_table
from isophone.ingest.tables.text_files import with_encoding

CLEAN = "path,language,speaker\na.wav,no,007\nb.wav,nan,José\n"
EXPECTED = [("a.wav", "no", "007"), ("b.wav", "nan", "José")]
SAVED_AS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "semicolons and crlf": CLEAN.replace(",", ";").replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "title": f"Field trip, 2024\nFile,export.csv\n\n{CLEAN}".encode(),
    "separator line": f"sep=,\n{CLEAN}".encode(),
    "blank rows": CLEAN.replace("\n", "\n,,\n  \n").encode(),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "padded quotes": b'"path" , "language" ,"speaker" \n"a.wav"  ,no,007\nb.wav,nan,"Jos\xe9" \n',
    "title with a quote": f'"Field trip\n{CLEAN}'.encode(),
    "typed": 'Path , LANGUAGE, Speaker,\na.wav, no, "007",\nb.wav , nan, José '.encode(),
}


def read(tmp_path, content, **options):
    file = tmp_path / "table.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(file, ["path"], **options)


def values(table):
    return [tuple(row.cells.values()) for row in table.rows]


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    table = read(tmp_path, SAVED_AS[form], aliases={"path": ["file"], "language": []})
    assert table.columns == ("path", "language", "speaker")
    assert values(table) == EXPECTED


CODE_PAGES = [
    ("Větvička", "windows-1250", "Vìtvièka"),
    ("Ольга", "cp1251", "Îëüãà"),
    ("普通话", "gbk", "ÆÕÍ¨»°"),
    ("Hélène", "windows-1252", "Hélène"),
]


@pytest.mark.parametrize(("name", "encoding", "as_read"), CODE_PAGES)
def test_a_code_page_is_announced_and_can_be_named(tmp_path, capsys, name, encoding, as_read):
    content = f"{CLEAN}c.wav,fi,{name}\n".encode(encoding, "ignore")
    assert with_encoding(None).run(lambda: values(read(tmp_path, content)))[-1][-1] == as_read
    (notice,) = capsys.readouterr().err.splitlines()
    assert "read as cp1252" in notice and "--encoding" in notice
    assert with_encoding(encoding).run(lambda: values(read(tmp_path, content)))[-1][-1] == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_silently_whatever_code_page_is_given(tmp_path, capsys, encoding):
    found = with_encoding("cp1250").run(lambda: values(read(tmp_path, CLEAN.encode(encoding))))
    assert (found, capsys.readouterr().err) == (EXPECTED, "")


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        (None, "is not text in cp1252; .*--encoding"),
        *((wrong, "is not text in") for wrong in ("utf-8", "ascii", "utf-16")),
        *((bad, "not a known text encoding") for bad in ("klingon", "base64", "")),
    ],
)
def test_an_unknown_or_impossible_encoding_is_explained(tmp_path, encoding, message):
    content = CLEAN.replace("José", "Ťapák").encode("cp1250")
    with pytest.raises(IsophoneError, match=message):
        with_encoding(encoding).run(read, tmp_path, content)


def test_utf8_that_starts_after_the_sample_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "SAMPLE_BYTES", 30)
    assert values(read(tmp_path, CLEAN)) == EXPECTED


def test_lines_are_numbered_as_in_the_file(tmp_path):
    table = read(tmp_path, 'Title\n\npath,note\na,"two\nlines"\n\nb,x\nc,one,extra\nd\n')
    first, second, ragged, short = table.rows
    assert (first.line, first.cells["note"], second.line) == (4, "two\nlines", 7)
    assert ragged.problem.startswith("line 8 has 3 cells")
    assert short == (9, {"path": "d", "note": ""}, None)


@pytest.mark.parametrize("last", ['ends"', "never ends", '"is" quoted'])
def test_in_a_corpus_tsv_a_quote_is_a_letter(tmp_path, last):
    text = f'path\tsentence\tlanguage\na\t"starts\tfi\nb\tgoes on\tfi\nc\t{last}\tfi\n'
    table = read(tmp_path, text)
    assert values(table) == [("a", '"starts', "fi"), ("b", "goes on", "fi"), ("c", last, "fi")]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "note",
    [
        "at home, evening\nradio, dog, rain, kettle",
        "at home, evening\nradio, dog, rain",  # each line has as many commas as a row
        'he said "no",\n\nthen, "yes" , twice, or so\n',
        "copy of b.mp3\nsee notes.txt, page 3",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_quoted_cell_stays_one_cell(tmp_path, delimiter, note, order):
    text = io.StringIO()
    table = [["a.mp3", "fin", note, "S01"], ["b.mp3", "fin", "", "S02"]]
    csv.writer(text, delimiter=delimiter).writerows(
        row[::order] for row in [["path", "language", "note", "speaker"], *table]
    )
    found = rows(write(tmp_path, {"m.csv": text.getvalue().encode()}) / "m.csv")
    assert [(r.speaker, r.attributes["note"], r.problem) for r in found] == [
        ("S01", note.strip(), None),
        ("S02", "", None),
    ]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("below", ["c.wav,fi,never closed,S3\n", 'c.wav,fi,"quoted, well",S3\n'])
def test_a_stray_quote_is_refused_by_its_line(tmp_path, delimiter, below):
    text = f'path,language,note,speaker\na.wav,fi,,S1\nb.wav,fi,"stray,S2\n{below}'
    write(tmp_path, {"labels.csv": text.replace(",", delimiter), "a.wav": ""})
    for given in (tmp_path / "labels.csv", tmp_path):
        with pytest.raises(IsophoneError, match="line 3 has a quote"):
            rows(given)


def test_rows_that_two_stray_quotes_join_are_named(tmp_path, capsys):
    assert len(values(read(tmp_path, 'path,note\na.wav,"x\nb.wav,reel of 5"\nc.wav,\n'))) == 2
    assert "lines 2 to 3 are one row" in capsys.readouterr().err


def test_a_header_may_wrap(tmp_path):
    table = read(tmp_path, 'path,"Start\n(s)"\na.wav,1\n')
    assert list(table.rows) == [(3, {"path": "a.wav", "start_s": "1"}, None)]


def test_a_name_wins_over_its_alias(tmp_path):
    table = read(tmp_path, "file,path,Lang\n", aliases={"path": ["file"], "language": ["lang"]})
    assert table.columns == ("file", "path", "language")


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "is empty"), ("a,b\n1,2\n", "no column named path"), ("path,Path\n", "two columns")],
)
def test_a_bad_header_is_explained(tmp_path, content, message):
    with pytest.raises(IsophoneError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MAX_ROWS", 2, "limit of 2 rows"), ("MAX_LINE_CHARACTERS", 20, "line 1 is over the limit")],
)
def test_size_limits(tmp_path, monkeypatch, limit, value, message):
    monkeypatch.setattr(text_files, limit, value)
    with pytest.raises(IsophoneError, match=message):
        values(read(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("12,5", ".", 12.5),
        ("0,125", ".", 0.125),
        ("1.234", ".", 1.234),
        ("1,234", ",", 1.234),
        ("1.234,5", ",", 1234.5),
        ("1,234.5", ".", 1234.5),
        ("1,234,567", ".", 1234567),
        ("1\u00a0234,5", ",", 1234.5),
        ("−1,5E-03", ",", -0.0015),
    ],
)
def test_numbers(text, mark, number):
    assert parse_number(text, "line 3", mark) == number


@pytest.mark.parametrize(
    ("text", "mark"),
    [("1,234", "."), ("1.234", ","), *((bad, ".") for bad in ("nan", "1e999", "1.2.3", "1 2", ""))],
)
def test_doubtful_numbers_are_refused_with_line_and_value(text, mark):
    with pytest.raises(IsophoneError, match=f"line 3: '{text}'"):
        parse_number(text, "line 3", mark)


@pytest.mark.parametrize(
    ("content", "mark"),
    [
        ("path;end\na;2,125\n", ","),
        ("path;end\na;2.125\n", "."),
        ("path\tend\na\t2,125\nb\t0,5\n", ","),
        ("path\tend\na\t2,125\n", "."),
        ("path;end\na;2,125\nb;0.5\n", "."),
        ("path;end\na;2.125\nb;410\n", ""),
        ("path;end\na;7,820\nb;410\n", ""),
    ],
)
def test_the_decimal_mark_comes_from_the_numbers_that_leave_no_doubt(tmp_path, content, mark):
    assert read(tmp_path, content).decimal_mark == mark


def test_a_workbook_reads_as_its_owner_sees_it(tmp_path):
    book = workbook(
        [
            ["Recordings"],
            ["Path", "Language", "Speaker", "Start"],
            ["a.wav", "no", 7, datetime.time(1, 23)],
            ["b.wav", None, 12.0, 0.25],
            ["c.wav", None, None, None],
        ]
    )
    book.active["C3"].number_format = "000"
    book.active["D3"].number_format = "h:mm"
    book.active.merge_cells("B3:B4")
    book.create_sheet("Read me", 0).append(["Notes on the trip"])
    book.save(tmp_path / "m.xlsx")
    assert values(read_table(tmp_path / "m.xlsx", ["path"])) == [
        ("a.wav", "no", "007", "1:23"),
        ("b.wav", "no", "12", "0.25"),
        ("c.wav", "", "", ""),
    ]


def test_a_workbook_is_refused_if_rows_would_be_lost_or_it_is_too_big(tmp_path, monkeypatch):
    book = workbook([["path"], ["a.wav"]])
    book.copy_worksheet(book.active)
    book.save(tmp_path / "m.xlsx")
    with pytest.raises(IsophoneError, match="several sheets"):
        read_table(tmp_path / "m.xlsx", ["path"])
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 100)
    with pytest.raises(IsophoneError, match="over the limit"):
        read_table(tmp_path / "m.xlsx", ["path"])


def test_every_format_gives_one_table(tmp_path):
    records = [{"File": "a.wav", "Start (s)": 1.5}, {"File": "b.wav", "Start (s)": None}]
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "t.parquet")
    workbook([list(records[0]), ["a.wav", 1.5], ["b.wav"]]).save(tmp_path / "t.xlsx")
    lines = "\n".join(map(json.dumps, records))
    write(tmp_path, {"t.jsonl": lines, "t.csv": "File;Start (s)\na.wav;1,5\nb.wav;--\n"})
    for suffix in ("parquet", "xlsx", "jsonl", "csv"):
        table = read_table(tmp_path / f"t.{suffix}", ["path"], {"path": ["file"]})
        found = [(row.cells["path"], table.number(row, "start_s")) for row in table.rows]
        assert found == [("a.wav", 1.5), ("b.wav", None)], suffix
