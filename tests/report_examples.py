"""Names and rows for the report's tests, and ways to read what it wrote."""

import base64
import gzip
import json
import re
from contextlib import suppress
from dataclasses import fields
from html.parser import HTMLParser

import pyarrow as pa
from typer.testing import CliRunner

from isophone.cli import app
from isophone.ingest.store.connection import reading
from isophone.place.result import PlaceResult
from isophone.report.contents import contents_of
from isophone.report.study import Study

AWKWARD = ["</script><b>", "$x_1$ K'iche' 粵語", "العربية"]
PRIVATE_FOLDER = "/home/someone/checkpoints/"
# The codes of the 106 languages of Törö et al.
CODES = """
    abk afr amh arb asm ast azj bak bas bel ben bre bul cat ces chv ckb cmn cnh cym dan deu div
    dyu ekk ell eng epo eus fin fra fry gle glg hau heb hin hsb hun hye ind ita jpn kab kat kaz
    kin kir kmr kor lao lav lij lit ltg lug mal mar mdf mhr mkd mlt mon mrj myv nan nep nld nno
    oci ory oss pan pes pol por pus roh ron rus sah sat skr slk slv spa sqi sro srp swe swh tam
    tat tel tha tig tuk tur uig ukr urd uzb vie yor yue zgh
"""
MANY_LANGUAGES = CODES.split()

# Gaelic borrows the numbers of Breton. The second set has confusion rates and nothing else.
PLACED = """
    insert into placed_sets by name
    select 'whisper-base' as encoder, 'gla' as language, 'Scottish Gaelic' as name,
        'close match' as verdict, 'It sounds like a Celtic language.' as summary,
        ['One speaker.'] as caveats, [] as notes,
        'reference audio' as basis, 53 as space_size, 30 as n_clips,
        300 as duration_s;
    insert into placed_sets by name
    select 'whisper-base' as encoder, '../odd $1' as language, '<i>$1$' as name,
        'uncalibrated' as verdict, 'There are only confusion rates.' as summary, [] as caveats,
        [] as notes, 3 as n_clips, 30 as duration_s;
    insert into placements by name
    select encoder, 'gla' as language, rank, neighbor, name as neighbor_name, subfamily,
        lda_cosine as distance, lda_cosine - 0.05 as distance_low,
        lda_cosine + 0.05 as distance_high, 0.5 ** rank as p_nearest,
        1 - raw_cosine as cosine_similarity, 1000 * rank as fid, 900 as fid_floor,
        25 as fid_sample_size, neighbor != 'gle' as is_trained,
        neighbor_latitude, neighbor_longitude
    from nearest_languages('bre', k := 53)
    inner join (
        select language as neighbor, latitude as neighbor_latitude, longitude as neighbor_longitude
        from languages
    ) using (neighbor)
    order by rank;
    insert into placement_maps by name
    select encoder, 'gla' as language, nullif(language, 'bre') as neighbor, ld1 as x, ld2 as y
    from clip_coordinates
    where language = 'bre' or language in (select neighbor from placements where rank <= 10);
    insert into language_confusions by name
    select * exclude (label) replace ('query' as role, label as language)
    from language_confusions, (values ('gla'), ('../odd $1')) as sets (label)
    where language = 'bre';
"""

FIGURES = {
    "lda-scatter",
    "distance-heat-map",
    "world-map",
    "neighbour-profile",
    "dendrogram",
    "dendrogram-italic",
    "neighbornet",
    "regression",
    "correlation-by-dimensions",
    "stability",
    "consensus-tree",
    "controls",
    "placed-gla-ranking",
    "placed-gla-map",
    "placed-gla-confusions",
    "placed-gla-tsne",
    "placed-odd-1-confusions",
}


def read_study(db, encoder=None):
    with reading(db) as con:
        study = Study(con, encoder)
        return study, contents_of(study).views


def unpacked(page):
    """The page with the text that it holds compressed, and without its packed numbers."""
    data = gzip.decompress(base64.b64decode(re.search('id="data">(.*?)</script>', page)[1]))
    return (
        re.sub(r'H4sI[^<]*|<script type="module">.*?</script>', "", page, flags=re.S)
        + data.decode()
    )


def placed_in(db):
    """What `place` would have returned for the sets in the marts."""
    marts = [field.name for field in fields(PlaceResult) if field.name != "explanations"]
    with reading(db) as con:
        tables = {mart: con.table(mart).to_arrow_table() for mart in marts}
    return PlaceResult(**tables, explanations=pa.table({}))


class _Words(HTMLParser):
    def __init__(self, element_id):
        super().__init__()
        self.id, self.tag, self.depth, self.parts = element_id, None, 0, []

    def handle_starttag(self, tag, attrs):
        if ("id", self.id) in attrs:
            self.tag = tag
        self.depth += tag == self.tag

    def handle_endtag(self, tag):
        self.depth -= tag == self.tag
        self.parts.append(" " * (tag != "code"))
        if tag == self.tag and not self.depth:
            raise StopIteration

    def handle_data(self, data):
        self.parts.append(data)


def words_of(page, element_id):
    """The text of a section or a view."""
    words = _Words(element_id)
    with suppress(StopIteration):
        words.feed(page[page.rindex("<", 0, page.index(f' id="{element_id}"')) :])
    return " ".join("".join(words.parts).split())


def isophone_sql(db, query):
    """The rows that the command prints."""
    result = CliRunner().invoke(app, ["sql", "--db", str(db), "--format", "json", query])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
