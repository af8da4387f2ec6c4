"""The CLDF release of the ASJP Database (Wichmann, Holman & Brown; https://asjp.clld.org)."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from isophone.ingest.languages import cldf

ASJP = cldf.Dataset(
    name="asjp",
    title="ASJP",
    files=("languages.csv", "parameters.csv", "forms.csv"),
    version_in_citation=r"version (\d+(?:\.\d+)*)",
    url="https://zenodo.org/records/7079637/files/lexibank/asjp-v20.zip",
    archive_hash=None,
    languages_sha256="9388d2c15f15160748f17148612622b01c140c816bed7a3890fbc35cf9552e18",
)


class AsjpTables(NamedTuple):
    doculects: pa.Table
    parameters: pa.Table  # the concepts
    forms: pa.Table  # the words


def read_asjp(path: Path | None) -> tuple[cldf.Release, AsjpTables]:
    """Read a CLDF folder or zip. With no path, download the pinned release."""
    with cldf.opened(ASJP, path) as folder:
        return cldf.read_release(folder, ASJP), AsjpTables(
            cldf.read_columns(folder / "languages.csv", ["ID", "ISO639P3code", "Glottocode"]),
            cldf.read_columns(folder / "parameters.csv", ["ID", "Name"]),
            cldf.read_columns(
                folder / "forms.csv", ["Language_ID", "Parameter_ID", "Form", "Loan"]
            ),
        )
