import csv
import io
import tempfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from corpus_files import rows, write
from hypothesis import given, settings
from hypothesis import strategies as st

from isophone.base.errors import IsophoneError
from isophone.ingest.corpora.annotations.tiers import Timeline
from isophone.ingest.corpora.layouts.embedding_tables import read_embeddings
from isophone.ingest.tables.reading import parse_number

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

names = st.from_regex(r"[a-zéŋ0][a-zäʔ07 ,;\"']{0,6}[a-z7]", fullmatch=True)
records = st.lists(
    st.tuples(
        st.sampled_from(["no", "nan", "true", "Võro"]),
        names.filter(lambda name: name != "null"),
        st.integers(0, 10**7),
    ),
    min_size=1,
    max_size=6,
)


@seeded
@given(
    records,
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(4)),
)
def test_a_manifest_gives_back_what_was_written(records, delimiter, encoding, end, quoting, order):
    mark = "," if delimiter == ";" else "."
    table = [["Path", "Language", "Speaker", "Start"]]
    for number, (label, speaker, ms) in enumerate(records):
        table.append([f"{number}.wav", label, speaker, str(ms / 1000).replace(".", mark)])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting)
    writer.writerows([row[column] for column in order] for row in table)
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), {"m.csv": text.getvalue().encode(encoding)})
        found = [(r.label, r.speaker, r.start_s, r.problem) for r in rows(Path(folder, "m.csv"))]
    assert found == [(label, speaker, ms / 1000, None) for label, speaker, ms in records]


@seeded
@given(st.lists(st.text('a "\t\\é', max_size=8), min_size=1, max_size=8))
def test_common_voice_yields_a_row_for_every_line(sentences):
    lines = [f"id\t{number}.mp3\t{sentence}\n" for number, sentence in enumerate(sentences)]
    files = {"fi/test.tsv": "client_id\tpath\tsentence\n" + "".join(lines), "fi/clips/0.mp3": ""}
    with tempfile.TemporaryDirectory() as folder:
        found = rows(write(Path(folder), files))
    read = [None if row.problem else row.attributes["sentence"] for row in found]
    assert read == [None if "\t" in sentence else sentence for sentence in sentences]


SAMPLES = {
    "m.csv": b'path,language,start,end\n"a.wav",fi,0.5,1:02\n\xc3\xa9/../b.wav,et,1,2\n',
    "e.csv": b"language,D1,D2\nfi,0.5,1\net,2,3\n",
    "wav.scp": b"a a.wav\nb sox b.wav |\n",
    "nemo.json": b'{"audio_filepath": "a.wav", "offset": 1, "duration": 2}\n' * 2,
    "cuts.jsonl": b'{"supervisions": [{"start": 1, "duration": 2}], "recording": '
    b'{"sources": [{"type": "file", "source": "a.wav"}]}}\n',
    "a.TextGrid": b'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n1\n'
    b'"IntervalTier"\n"words"\n0\n9\n2\n0\n1\n"a"\n1\n2\n"b"\n',
}


@settings(seeded, max_examples=300)
@given(
    st.sampled_from(sorted(SAMPLES)), st.integers(0, 150), st.integers(0, 5), st.binary(max_size=3)
)
def test_a_damaged_file_gives_sound_rows_or_a_message(name, position, lost, inserted):
    content = SAMPLES[name][:position] + inserted + SAMPLES[name][position + lost :]
    with tempfile.TemporaryDirectory() as folder, suppress(IsophoneError):
        file = write(Path(folder), {name: content, "a.wav": ""}) / name
        if name == "e.csv":
            for batch in read_embeddings(file):
                assert batch["vector"].is_null() == batch["problem"].is_valid()
            return
        for row in rows(file):
            assert row.problem or 0 <= (row.start_s or 0) < (row.end_s or float("inf"))
            assert row.problem or "\0" not in row.path


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_any_float_survives_either_decimal_mark(number, mark):
    assert parse_number(repr(number).replace(".", mark), "line 1", mark) == number


@seeded
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 10)), min_size=1, max_size=12))
def test_no_moment_of_a_recording_is_taken_twice(stretches):
    timeline, taken = Timeline(), []
    for start, length in stretches:
        is_free = all(end <= start or start + length <= begin for begin, end in taken)
        part = timeline.take(start, start + length)
        assert part == (start, start + length) or not is_free
        if part:
            assert start <= part[0] < part[1] <= start + length
            taken.append(part)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(sorted(taken)))
