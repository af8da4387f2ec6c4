"""Names and rows for the report's tests, and ways to read what it wrote."""

import html
import re

from isophone.ingest.store.connection import reading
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
        ['One speaker.'] as caveats, 'reference audio' as basis, 53 as space_size, 30 as n_clips,
        300 as duration_s;
    insert into placed_sets by name
    select 'whisper-base' as encoder, '../odd $1' as language, '<i>$1$' as name,
        'uncalibrated' as verdict, 'There are only confusion rates.' as summary, [] as caveats,
        3 as n_clips, 30 as duration_s;
    insert into placements by name
    select encoder, 'gla' as language, rank, neighbor, name as neighbor_name, subfamily,
        lda_cosine as distance, lda_cosine - 0.05 as distance_low,
        lda_cosine + 0.05 as distance_high, 0.5 ** rank as p_nearest,
        1 - raw_cosine as cosine_similarity, 1000 * rank as fid, 900 as fid_floor,
        25 as fid_sample_size, neighbor != 'gle' as is_trained
    from nearest_languages('bre', k := 53);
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
    "components-by-gender",
    "placed-gla-ranking",
    "placed-gla-confusions",
    "placed-gla-tsne",
    "placed-odd-1-confusions",
}


def read_study(db, encoder=None):
    with reading(db) as con:
        study = Study(con, encoder)
        return study, contents_of(study).views


def words_of(page, element_id):
    """The text of a section or a view."""
    pattern = rf'<(section|figure)[^>]* id="{element_id}">(.*?)</\1>'
    markup = re.search(pattern, page, re.DOTALL)[2]
    return " ".join(html.unescape(re.sub("<[^>]+>", "", markup.replace("><", "> <"))).split())
