from base64 import b64decode
from xml.etree import ElementTree

import pympi
import pytest
from corpus_files import brief, rows, write

TIMES = ("start_s", "end_s")


def textgrid(**tiers):
    """Praat's short text form."""
    parts = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        "",
        0,
        60,
        "<exists>",
        len(tiers),
    ]
    for name, intervals in tiers.items():
        parts += ['"IntervalTier"', f'"{name}"', 0, 60, len(intervals)]
        for start, end, text in intervals:
            parts += [start, end, '"{}"'.format(text.replace('"', '""'))]
    return "".join(f"{part}\n" for part in parts)


def praat(folder, grid, **options):
    return rows(write(folder, {"story.wav": "", "story.TextGrid": grid}), **options)


def spans(recordings):
    return [(r.attributes["tier"], r.start_s, r.end_s) for r in recordings if not r.problem]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_ipa_reads_the_same_in_every_encoding(tmp_path, mark, encoding):
    grid = textgrid(words=[(0, 1, ""), (1, 2, "ŋa"), (2, 3, "sil"), (3, 4.5, 'say "ŋ"\nagain')])
    found = praat(tmp_path, (mark + grid).replace("\n", "\r\n").encode(encoding))
    assert [(row.start_s, row.end_s, row.attributes["text"]) for row in found] == [
        (1, 2, "ŋa"),
        (3, 4.5, 'say "ŋ"\nagain'),
    ]


def test_latin_1_binary_and_exponents(tmp_path):
    grid = textgrid(words=[(0, 5e-05, ""), (5e-05, 2, "été")])
    (found,) = praat(tmp_path, grid.encode("latin-1"))
    assert (found.start_s, found.end_s, found.attributes["text"]) == (5e-05, 2, "été")
    binary = pympi.TextGrid(xmax=3)
    binary.add_tier("words").add_interval(1, 2, "ŋa")
    binary.to_file(tmp_path / "story.TextGrid", mode="binary")
    assert spans(rows(tmp_path)) == [("words", 1, 2)]


# Written by Praat 6.1.38: a tier of points, and then one of words.
BINARY = b64decode(
    "b29CaW5hcnlGaWxlCFRleHRHcmlkAAAAAAAAAABACAAAAAAAAAEAAAACCFRleHRUaWVyAAFwAAAAAAAAAABACAAAAAAA"
    "AAAAAAE/8AAAAAAAAP//AAEA6QxJbnRlcnZhbFRpZXIABXdvcmRzAAAAAAAAAABACAAAAAAAAAAAAAMAAAAAAAAAAD/w"
    "AAAAAAAAAAA/8AAAAAAAAEAAAAAAAAAA//8ABcVIsVUAINgB3DcBS0AAAAAAAAAAQAgAAAAAAAAAAm9r"
)
WORDS = [(1, 2, "안녕 𐐷ŋ"), (2, 3, "ok")]


@pytest.mark.parametrize("grid", [BINARY, textgrid(words=WORDS).encode("utf-16")], ids=len)
def test_labels_may_be_in_any_script(tmp_path, grid):
    assert [(r.start_s, r.end_s, r.attributes["text"]) for r in praat(tmp_path, grid)] == WORDS


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        (BINARY[:-1], "ends too soon"),
        (BINARY + b"more", "past the stated number"),
        (textgrid(words=WORDS) + '3\n4\n"more"\n', "line 19 is past the stated number"),
        (textgrid(words=[("0,5", 2, "a")]), "number is missing on or before line 15"),
        ('"Praat chronological TextGrid text file"', "not in the long, short or binary form"),
        ("", "ends too soon"),
    ],
    ids=range(6),
)
def test_a_faulty_grid_is_refused_with_the_cause(tmp_path, grid, cause):
    (found,) = praat(tmp_path, grid)
    assert cause in found.problem


def test_comments_are_skipped_and_a_negative_time_keeps_its_sign(tmp_path):
    grid = textgrid(words=[(-1, "-0", "early"), ("0 ! 7 is a comment", 2, "! [1] <a> 3")])
    early, found = praat(tmp_path, grid)
    assert "-1 s, is outside the recording" in early.problem
    assert (found.start_s, found.end_s, found.attributes["text"]) == (0, 2, "! [1] <a> 3")


def test_by_default_speech_is_taken_once_in_its_longest_pieces(tmp_path):
    grid = textgrid(
        phones=[(1, 1.1, "t"), (1.1, 1.2, "a")],
        words=[(1, 2, "one"), (2, 3, "two")],
        utterance=[(1, 3, "one two")],
        English=[(0.9, 3.1, "a translation")],
        story=[(0, 60, "The fox")],
        comments=[(10, 20, "dog barks")],
        interviewer=[(20, 30, "and then?")],
    )
    assert spans(praat(tmp_path, grid)) == [("utterance", 1, 3)]
    assert spans(praat(tmp_path, grid, tiers=["Word*"])) == [("words", 1, 2), ("words", 2, 3)]
    (missing,) = praat(tmp_path, grid, tiers=["tx"])
    assert "its tiers are 'phones', 'words'" in missing.problem


def test_turns_are_all_taken_and_overlapping_talk_counts_once(tmp_path):
    grid = textgrid(Ana=[(0, 10, "a")], Ben=[(4, 5, "mm"), (9, 14, "b")])
    found = praat(tmp_path, grid)
    assert spans(found) == [("Ana", 0, 10), ("Ben", 10, 14)]
    assert "already counted" in found[1].problem
    assert {row.speaker for row in found} == {"Ana", "Ben"}


def test_a_grid_that_marks_no_speech_leaves_the_recording_whole(tmp_path):
    found = praat(tmp_path, textgrid(Mary=[(0, 60, "")], seg=[(1, 1.08, "a"), (5, 5.06, "i")]))
    assert brief(found, tmp_path, *TIMES, "problem") == [("story.wav", None, None, None)]


def test_a_broken_or_orphaned_transcript_is_reported(tmp_path):
    grid = textgrid(words=[(1, 2, "a")])
    write(tmp_path, {"fi/1.wav": "", "fi/1.TextGrid": grid[:-8], "et/1.TextGrid": grid})
    orphan, broken = rows(tmp_path)
    assert "audio was not found" in orphan.problem
    assert "1.TextGrid cannot be parsed" in broken.problem


def test_transcripts_in_a_folder_of_their_own_find_their_audio(tmp_path):
    for language, end in (("et", 2), ("fi", 3)):
        grid = textgrid(words=[(1, end, "a")])
        write(tmp_path / language, {"wav/1.wav": "", "textgrids/1.TextGrid": grid})
    assert brief(rows(tmp_path), tmp_path, "label", *TIMES) == [
        ("et/wav/1.wav", "et", 1, 2),
        ("fi/wav/1.wav", "fi", 1, 3),
    ]


@pytest.fixture
def session(tmp_path):
    """Two speakers with dependent tiers, a video and a sound file, as ELAN saves them."""
    document = pympi.Eaf()
    document.add_linked_file("file:///C:/old/film.mp4", "./film.mp4", "video/mp4")
    document.add_linked_file("file:///C:/old/take%201.wav", None, "audio/x-wav", time_origin=500)
    document.add_linguistic_type("free", "Symbolic_Association", timealignable=False)
    for speaker, start in (("Ana", 1000), ("Ben", 5000)):
        document.add_tier(f"ref@{speaker}", part=f"{speaker} K")
        document.add_tier(f"ft@{speaker}", "free", f"ref@{speaker}")
        document.add_annotation(f"ref@{speaker}", start, start + 2000, "")
        document.add_ref_annotation(f"ft@{speaker}", f"ref@{speaker}", start + 1, "translated")
    document.add_tier("notes")
    document.add_annotation("notes", 8000, 9000, "rain")
    write(tmp_path, {"film.mp4": "", "take 1.wav": ""})
    document.to_file(tmp_path / "session.eaf")
    return document


def test_elan_reads_each_speaker_from_the_sound_file_at_its_offset(tmp_path, session):
    expected = [("take 1.wav", "vep", "Ana K", 1.5, 3.5), ("take 1.wav", "vep", "Ben K", 5.5, 7.5)]
    for path in (tmp_path, tmp_path / "session.eaf"):
        assert brief(rows(path, language="vep"), tmp_path, "label", "speaker", *TIMES) == expected
    assert spans(rows(tmp_path, tiers=["ft@Ben"])) == [("ft@Ben", 5.5, 7.5)]


def test_a_recording_with_two_transcripts_counts_once(tmp_path, session):
    write(tmp_path, {"take 1.TextGrid": textgrid(words=[(1, 2, "a")])})
    *found, second = rows(tmp_path)
    assert [tier for tier, *_ in spans(found)] == ["ref@Ana", "ref@Ben"]
    assert "already read through session.eaf" in second.problem


def test_tier_languages_tell_speakers_apart_and_unaligned_speech_is_reported(tmp_path, session):
    for tier, language in (("ref@Ana", "vep"), ("ref@Ben", "rus")):
        session.tiers[tier][2]["LANG_REF"] = language
    session.add_annotation("ref@Ben", 20_000, 21_000, "later")
    session.timeslots[f"ts{session.maxts}"] = None
    session.to_file(tmp_path / "session.eaf")
    found = rows(tmp_path, language="vep")
    assert [row.label for row in found] == ["vep", "rus", "rus"]
    assert "not aligned" in found[2].problem


def test_real_grids_give_their_words(data):
    folder = data / "layouts/textgrid"
    found = rows(folder)
    assert [(row.label, row.attributes["tier"]) for row in found] == [("ace", "words")] * 4
    assert brief(found[:1], folder, *TIMES) == [("ace/ace-000-000.wav", 0.11, 0.93)]
    assert rows(folder / "ace/ace-000-000.wav", language="ace") == found[:1]


def eaf(links, *texts):
    """The least that the schema allows, with a second for each text. `links` has time origins."""
    media = "".join(
        f'<MEDIA_DESCRIPTOR MEDIA_URL="{url}" MIME_TYPE="" TIME_ORIGIN="{origin}"/>'
        for url, origin in links.items()
    )
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(9))
    annotations = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="x{n}" TIME_SLOT_REF1="t{n}" '
        f'TIME_SLOT_REF2="t{n + 1}"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for n, text in enumerate(texts, 1)
    )
    return (
        f"<ANNOTATION_DOCUMENT><HEADER>{media}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>"
        f'<TIER TIER_ID="A" LINGUISTIC_TYPE_REF="t">{annotations}</TIER></ANNOTATION_DOCUMENT>'
    )


OPTIONAL_PARTS = """
<LICENSE/><LICENSE>CC0</LICENSE><LOCALE LANGUAGE_CODE="fi"/><LANGUAGE LANG_ID="vep"/>
<TIER TIER_ID="unused" LINGUISTIC_TYPE_REF="t"/><LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="t"/>
<CONSTRAINT STEREOTYPE="Included_In"/><CONTROLLED_VOCABULARY CV_ID="elsewhere" EXT_REF="e"/>
<CONTROLLED_VOCABULARY CV_ID="old"><CV_ENTRY>a</CV_ENTRY></CONTROLLED_VOCABULARY>
<LEXICON_REF LEX_REF_ID="l" NAME="" TYPE="" URL="" LEXICON_ID="" LEXICON_NAME=""/>
<REF_LINK_SET LINK_SET_ID="s"><CROSS_REF_LINK REF_LINK_ID="r" REF1="x1" REF2="x1"/></REF_LINK_SET>
<EXTERNAL_REF EXT_REF_ID="e" TYPE="ecv" VALUE="codes.ecv"/>
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_eaf_may_have_any_of_its_optional_parts(tmp_path, encoding):
    header = '<PROPERTY/><LINKED_FILE_DESCRIPTOR LINK_URL="a.csv" MIME_TYPE=""/></HEADER>'
    text = eaf({"a.wav": 0}, "𐐷 &amp; ŋ").replace("</HEADER>", header)
    text = text.replace("</TIER>", f"</TIER>{OPTIONAL_PARTS}")
    (found,) = rows(write(tmp_path, {"a.wav": "", "b.eaf": text.encode(encoding)}))
    assert (found.start_s, found.end_s, found.attributes["text"]) == (1, 2, "𐐷 & ŋ")


def test_an_early_eaf_names_its_audio_in_the_header(tmp_path):
    text = eaf({}, "a").replace("<HEADER>", '<HEADER MEDIA_FILE="D:\\tapes\\a.wav">')
    found = rows(write(tmp_path, {"a.wav": "", "b.eaf": text}))
    assert brief(found, tmp_path, *TIMES) == [("a.wav", 1, 2)]


@pytest.mark.parametrize("text", ["", "<html/>", eaf({}, "a")[:-9], eaf({"a.wav": "soon"}, "a")])
def test_a_faulty_eaf_is_refused_and_its_audio_is_not_read_whole(tmp_path, text):
    (found,) = rows(write(tmp_path, {"a.wav": "", "a.eaf": text}))
    assert "a.eaf cannot be parsed (" in found.problem


def test_references_that_lead_nowhere_are_not_aligned(tmp_path, session):
    document = ElementTree.parse(tmp_path / "session.eaf")
    circular, dangling = document.iter("REF_ANNOTATION")
    circular.set("ANNOTATION_REF", circular.get("ANNOTATION_ID"))
    dangling.set("ANNOTATION_REF", "gone")
    document.write(tmp_path / "session.eaf")
    assert ["not aligned" in row.problem for row in rows(tmp_path, tiers=["ft@*"])] == [True] * 2


@pytest.mark.parametrize(
    ("links", "files", "expected"),
    [
        ({"a.mp4": 9000, "a.wav": 500}, ["a.mp4", "a.wav"], ("a.wav", 1.5)),
        ({"a.mp4": 9000, "a.wav": 500}, ["a.mp4"], ("a.mp4", 10)),
        ({"a.wav": 500, "a.mp4": 9000}, ["a.mp4"], ("a.mp4", 10)),
        ({"a.mp4": 9000}, ["a.mp4", "a.wav"], ("a.wav", 10)),
        ({"a.mp4": 9000}, ["a.mp4", "story.wav"], ("a.mp4", 10)),
        ({"a.mp4": 0}, ["a.mp4", "story.wav"], ("story.wav", 1)),
        ({"old.mp4": 9000, "old.wav": 500}, ["story.wav"], ("story.wav", 1.5)),
    ],
)
def test_each_file_has_its_own_time_origin(tmp_path, links, files, expected):
    write(write(tmp_path, files), {"story.eaf": eaf(links, "a")})
    assert brief(rows(tmp_path), tmp_path, "start_s") == [expected]


@pytest.mark.parametrize("below", ["", "Sessions/S1"])
def test_only_a_saymore_projects_own_speech_is_read(tmp_path, below):
    source = "S1_Source_StandardAudio.wav"
    others = [
        f"{source}.oralAnnotations.wav",
        f"{source}_Annotations/1_to_2_Careful.wav",
        f"{source}_Annotations/1_to_2_Translation.wav",
        "S1_OralTranslation.mp3",
        "S1_Careful.wav",
    ]
    write(tmp_path, ["Veps.sprj", "People/Ana/Ana.person", "People/Ana/Ana_Consent.wav"])
    folder = write(tmp_path / "Sessions/S1", ["S1.session", "S1_Source.mov", source, *others])
    transcript = eaf({source: 0}, "said", "%ignore%", "%junk%", "")
    write(folder, {f"{source}.annotations.eaf": transcript})
    found = rows(tmp_path / below)
    kept = [row for row in found if not row.problem]
    assert brief(kept, folder, "label", *TIMES) == [(source, None, 1, 2), (source, None, 4, 5)]
    assert sum("SayMore" in (row.problem or "") for row in found) == (7 if below else 8)


def test_a_recording_whose_segments_are_all_ignored_is_not_read_whole(tmp_path):
    (found,) = rows(write(tmp_path, {"a.wav": "", "a.eaf": eaf({}, "%ignore%")}))
    assert "marked in SayMore" in found.problem


def test_names_like_saymores_mean_nothing_elsewhere(tmp_path):
    write(tmp_path, ["fi/Field_Annotations/a.wav", "fi/list_Careful.wav"])
    assert [(row.label, row.problem) for row in rows(tmp_path)] == [("fi", None)] * 2


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("sampling_tiers/deu", [("FA1", 1, 5), ("MA1", 7, 10.5)]),
        ("sampling_tiers/fra", [("Maud", 1, 5), ("Maud", 7, 10.5)]),
        ("sampling_tiers/rus", [("Oleg", 1, 5), ("Oleg", 7, 10.5)]),
        ("sampling_tiers/spa", [("Nuria", 1, 5), ("Nuria", 7, 10.5)]),
        ("eaf_license", [("Greta", 1, 5), ("Greta", 7, 10.5)]),
        ("binary_textgrid_korean", [(None, 1, 5), (None, 7, 10.5)]),
        ("saymore", [(None, 0, 3.5), (None, 6, 9)]),
    ],
)
def test_field_cases(data, case, expected):
    found = rows(data / "field_cases" / case)
    assert [(r.speaker, r.start_s, r.end_s) for r in found if not r.problem] == expected


SAID = ["mie läksin kotih", "siel oli äijä kalua", "a toizen piän tuli vihma"]
NUMBERS = [f"000{n}_DoReCo_story" for n in range(3)]
ENGLISH = ["I went home", "there was a lot of fish", "but next day it rained"]


@pytest.mark.parametrize(
    ("parent", "labels", "children", "expected"),
    [
        ("ref@A", NUMBERS, {"ft@A": ENGLISH, "tx@A": SAID}, SAID),
        ("ref@A", NUMBERS, {"ft@A": ENGLISH}, [""] * 3),
        ("A", NUMBERS, {"A_phrase-gls-en": ENGLISH, "A_phrase-txt-krl": SAID}, SAID),
        ("utterances", NUMBERS, {}, [""] * 3),
        ("A", [""] * 3, {"Transcription": SAID}, SAID),
        ("A", SAID, {"English": ENGLISH}, SAID),
        ("tx@A", SAID, {"Free translation text": ENGLISH}, SAID),
    ],
)
def test_the_transcription_is_what_was_said(tmp_path, parent, labels, children, expected):
    document = pympi.Eaf()
    document.add_linguistic_type("child", "Symbolic_Association", timealignable=False)
    document.add_tier(parent)
    for n, label in enumerate(labels):
        document.add_annotation(parent, 3000 * n, 3000 * n + 2000, label)
    for name, texts in children.items():
        document.add_tier(name, "child", parent)
        for n, text in enumerate(texts):
            document.add_ref_annotation(name, parent, 3000 * n + 1000, text)
    document.to_file(write(tmp_path, ["story.wav"]) / "story.eaf")
    assert [row.attributes["transcription"] for row in rows(tmp_path)] == expected
