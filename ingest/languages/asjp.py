"""The CLDF release of the ASJP Database (Wichmann, Holman & Brown; https://asjp.clld.org)."""

from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.base.sql import scalar
from isophone.ingest.languages import cldf
from isophone.ingest.store.connection import mark_changed, writing

ASJP = cldf.Dataset(
    name="asjp",
    title="ASJP",
    files=("languages.csv", "parameters.csv", "forms.csv"),
    version_in_citation=r"version (\d+(?:\.\d+)*)",
    url="https://zenodo.org/records/7079637/files/lexibank/asjp-v20.zip",
    archive_hash=None,
    languages_sha256="9388d2c15f15160748f17148612622b01c140c816bed7a3890fbc35cf9552e18",
)

# A star marks the 40 core concepts. Synonyms are listed in order. `Segments` is IPA, whereas LDND
# is defined on the ASJPcode in `Form`.
INSERT_FORMS = """
insert into raw.asjp_forms
select
    forms.Language_ID as doculect,
    ltrim(parameters.Name, '*') as concept,
    row_number() over (partition by doculect, concept order by forms.position) as synonym,
    forms.Form,
    coalesce(lower(forms.Loan) = 'true', false)
from forms
inner join parameters on forms.Parameter_ID = parameters.ID
where starts_with(parameters.Name, '*') and trim(forms.Form) != '' and doculect is not null
order by forms.position
"""
INSERT_DOCULECTS = """
insert into raw.asjp_doculects
select doculects.ID, doculects.ISO639P3code, doculects.Glottocode, count(distinct concept)
from doculects
inner join raw.asjp_forms on doculects.ID = asjp_forms.doculect
group by all
order by all
"""


def ingest_asjp(db: Path, path: Path | None) -> str:
    """Replace the warehouse's ASJP with a CLDF folder or zip, or with the pinned download."""
    import pyarrow as pa

    with cldf.opened(ASJP, path) as folder:
        release = cldf.read_release(folder, ASJP)
        doculects = cldf.read_columns(
            folder / "languages.csv", ["ID", "ISO639P3code", "Glottocode"]
        )
        parameters = cldf.read_columns(folder / "parameters.csv", ["ID", "Name"])
        forms = cldf.read_columns(
            folder / "forms.csv", ["Language_ID", "Parameter_ID", "Form", "Loan"]
        )

    with writing(db) as con:
        con.register("doculects", doculects)
        con.register("parameters", parameters)
        con.register("forms", forms.append_column("position", pa.array(range(len(forms)), "int64")))
        con.execute("delete from raw.asjp_forms; delete from raw.asjp_doculects")
        con.execute(INSERT_FORMS)
        if not (n_lists := scalar(con, INSERT_DOCULECTS)):
            raise IsophoneError(
                f"{path} has no words for ASJP's 40 core concepts, which parameters.csv marks "
                "with *. Give the official CLDF folder or zip, unchanged."
            )
        release.record(con)
        mark_changed(con)
    return f"ASJP {release.version or 'of unknown version'}: {n_lists:,} word lists."
