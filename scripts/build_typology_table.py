"""Rebuild the shipped PHOIBLE and WALS profiles, for the languages of the built-in atlas.

python scripts/build_typology_table.py PHOIBLE_RELEASE WALS_RELEASE
"""

import sys
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.ingest.languages import resolve_labels
from isophone.ingest.languages.shipped import DATA
from isophone.ingest.measures.typology import read_typology
from isophone.ingest.store.measures import measure_row

LICENCES = {"phoible": "CC BY-SA 3.0", "wals": "CC BY 4.0"}
CITATIONS = {
    "phoible": "Moran & McCloy (eds.). 2019. PHOIBLE 2.0. Jena: Max Planck Institute for the "
    "Science of Human History",
    "wals": "Dryer & Haspelmath (eds.). 2013. WALS Online (v2020). Leipzig: Max Planck Institute "
    "for Evolutionary Anthropology",
}


def main(*releases: str) -> None:
    keys = set(atlas_named(DEFAULT_ENCODER).clips["language"].to_pylist())
    wanted = {key.split("-")[0] for key in keys}
    wanted |= {language.glottocode for language in resolve_labels(keys).values()}
    rows = []
    for (name, citation), release in zip(CITATIONS.items(), releases, strict=True):
        whole = read_typology(Path(release), {})
        values = [one for one in whole.values if {one.label, one.language} & wanted]
        own = replace(whole, values=values, licence=LICENCES[name], citation=citation)
        rows.append(measure_row(name, own))
    pq.write_table(pa.concat_tables(rows), DATA / "measures.parquet", compression="zstd")


if __name__ == "__main__":
    main(*sys.argv[1:])
