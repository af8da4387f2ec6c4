import csv

import numpy as np
import pytest
from generated import ingest_vectors, vector_table
from queries import column, rows
from scipy.spatial.distance import pdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import silhouette_samples

from isophone.warehouse.build import build

COMPARABLE = "main_intermediate.int_comparable_pairs"


def test_it_does_what_the_paper_does(warehouse, db):
    sizes = {"deu": 20, "eng": 40, "fin": 1200, "fra": 30, "spa": 60, "tur": 19}
    table = vector_table(list(sizes), list(sizes.values()))
    ingest_vectors(warehouse, table)
    build(db, {"recipe": "paper"}, ["+dimension_correlations", "+clips"])

    found = rows(
        db, "select language, status, vector from clips join raw.embeddings using (clip_id)"
    )
    languages, status, vectors = map(np.array, zip(*found, strict=True))
    enough = languages != "tur"
    assert set(status[~enough]) == {"too few clips"}
    languages, status, vectors = languages[enough], status[enough], vectors[enough]
    scores = silhouette_samples(vectors, languages)
    for own in (languages == language for language in set(languages)):
        assert np.array_equal(status[own] == "outlier", scores[own] < np.quantile(scores[own], 0.1))
    used = status == "used"
    assert (languages[used] == "fin").sum() == 1000

    lda = LinearDiscriminantAnalysis().fit(vectors[used], languages[used])
    distances = "select lda_cosine from main_intermediate.int_speech_distances"
    np.testing.assert_allclose(
        column(db, f"{distances} order by language_a, language_b"),
        pdist(lda.transform(lda.means_), "cosine"),
        atol=1e-6,
    )
    on_two = pdist(lda.transform(lda.means_)[:, :2], "cosine")
    km = column(db, f"select geographic_km from {COMPARABLE} order by language_a, language_b")
    assert column(db, "select emb_geo from dimension_correlations where n_dimensions = 2") == [
        pytest.approx(np.corrcoef(np.exp(on_two), np.sqrt(km))[0, 1], abs=1e-6)
    ]


def test_geo_lex_is_the_published_column(warehouse, db, data):
    def read(name):
        return list(csv.DictReader((data / name).read_text(encoding="utf-8").splitlines()))

    keys = [row["iso"] for row in read("paper/languages.csv") if row["in_first_102"] == "true"]
    ingest_vectors(warehouse, vector_table(keys, 20))
    warehouse.ingest_glottolog(data / "glottolog")
    warehouse.ingest_asjp(data / "asjp/asjp-v20.zip")
    build(db, {"recipe": "paper"}, ["+distance_correlations"])

    published = {row["group"]: float(row["paper"]) for row in read("oracles/table1_geo_lex.csv")}
    ours = dict(rows(db, "select language_group, geo_lex from distance_correlations"))
    assert set(ours) == set(published)
    assert np.mean([abs(ours[group] - published[group]) for group in ours]) < 0.025
    assert ours["Overall"] == pytest.approx(0.36, abs=0.02)
