"""A CLDF dataset of the languages, their distances and their trees."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pycldf import Generic, Source

from isophone.base.csv_text import write_csv
from isophone.base.errors import IsophoneError
from isophone.exports.distances import distinct, plain
from isophone.exports.formats import newick
from isophone.exports.provenance import credits, describe_space
from isophone.exports.request import Request
from isophone.warehouse.matrix import MEASURES

Row = Mapping[str, Any]

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
DISTANCES = "distances.csv"
TREE_FILE = "trees.nwk"
# Each is written from the column of `language_distances` with that name.
DISTANCE_COLUMNS = {
    **{measure: ("double", text) for measure, text in MEASURES.items()},
    "lda_cosine_low": ("double", "lower end of a 90% interval for lda_cosine"),
    "lda_cosine_high": ("double", "upper end of that interval"),
    "space_size": ("integer", "the number of languages that the space was fitted on"),
    "note": ("string", "why a distance is missing"),
}
LANGUAGES = """
    select
        language as Key, name as Name, macroarea as Macroarea,
        latitude::decimal(9, 6) as Latitude, longitude::decimal(9, 6) as Longitude,
        glottocode as Glottocode, family as Family, subfamily as Subfamily,
        case when language in (select language from raw.languages where is_known)
                and 'language' in (select unit from spaces)
            then regexp_extract(language, '^([a-z]{3})(-|$)', 1)
        end as ISO639P3code
    from languages
    semi join (from language_samples where encoder = ?) using (language)
    order by language
"""


def write(request: Request) -> list[Path]:
    return request.save_folder(lambda folder: _write_dataset(request, folder))


def _write_dataset(request: Request, folder: Path) -> None:
    dataset = Generic.in_dir(folder)
    sources = credits(request)
    dataset.properties["dc:title"] = "Distances between languages in speech"
    dataset.properties["dc:description"] = describe_space(request.space)
    dataset.properties["dc:rights"] = " ".join(map(str, sources))
    for position, credit in enumerate(sources, 1):
        fields = {"title": credit.name, "note": credit.citation, "copyright": credit.licence}
        # An unpaired brace would end the BibTeX entry.
        entry = {name: re.sub("[{}]", "", text) for name, text in fields.items() if text}
        dataset.add_sources(Source("misc", f"source{position}", **entry))
    ids = _add_languages(request, dataset)
    _add_distances(request, dataset, ids)
    if trees := newick.tree_names(request):
        _add_trees(request, dataset, ids, trees)
    dataset.write_sources()
    dataset.write_metadata()


def _add_languages(request: Request, dataset: Generic) -> dict[str, str]:
    rows = _select(request, LANGUAGES)
    if not rows:
        raise IsophoneError("There are no reference languages. Add some with `isophone run`.")
    ids = distinct({row["Key"]: _identifier(row["Key"]) for row in rows})
    key = {"name": "Key", "dc:description": "the language's key in isophone's tables"}
    dataset.add_component("LanguageTable", key, "Family", "Subfamily")
    _fill(dataset, "LanguageTable", ({"ID": ids[row["Key"]], **row} for row in rows))
    return ids


def _add_distances(request: Request, dataset: Generic, ids: Mapping[str, str]) -> None:
    dataset.add_table(
        DISTANCES,
        {"name": "ID", "propertyUrl": f"{TERMS}id"},
        "Language_A_ID",
        "Language_B_ID",
        *(
            {"name": name, "datatype": kind, "dc:description": text}
            for name, (kind, text) in DISTANCE_COLUMNS.items()
        ),
        description="One row per unordered pair of languages. An empty cell is unknown.",
    )
    for column in ("Language_A_ID", "Language_B_ID"):
        dataset.add_foreign_key(DISTANCES, column, "LanguageTable", "ID")
    pairs = _select(
        request,
        "from language_distances where encoder = ? and language_a < language_b "
        "order by language_a, language_b",
    )
    rows = (
        {"ID": n, "Language_A_ID": ids[row["language_a"]], "Language_B_ID": ids[row["language_b"]]}
        | row
        for n, row in enumerate(pairs, 1)
    )
    _fill(dataset, DISTANCES, rows)


def _add_trees(
    request: Request, dataset: Generic, ids: Mapping[str, str], trees: list[str]
) -> None:
    # CLDF takes every node label for a language, which leaves no place for support.
    lines = [f"{newick.notation(request, tree, ids, with_support=False)};\n" for tree in trees]
    (dataset.directory / TREE_FILE).write_text("".join(lines), encoding="utf-8")
    dataset.add_component("MediaTable")
    dataset.add_component("TreeTable")
    media = {"ID": "trees", "Media_Type": "text/x-nh", "Download_URL": f"file:///{TREE_FILE}"}
    _fill(dataset, "MediaTable", [media])
    tree_ids = distinct({tree: _identifier(tree) for tree in trees})
    rows = (
        {
            "ID": tree_ids[tree],
            "Name": position,
            "Description": f"The {tree} tree of lda_cosine. It shows likeness, not descent.",
            "Tree_Is_Rooted": "Yes",
            "Tree_Type": "summary",
            "Media_ID": media["ID"],
        }
        for position, tree in enumerate(trees, 1)
    )
    _fill(dataset, "TreeTable", rows)


def _select(request: Request, query: str) -> list[dict[str, Any]]:
    return request.con.sql(query, params=[request.space.encoder]).to_arrow_table().to_pylist()


def _fill(dataset: Generic, table: str, rows: Iterable[Row]) -> None:
    """Written by our own CSV writer, since linguists open these files in spreadsheets too."""
    columns = [column.name for column in dataset[table].tableSchema.columns]
    path = dataset.directory / dataset[table].url.string
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, columns, ([row.get(name) for name in columns] for row in rows))


def _identifier(key: str) -> str:
    """CLDF allows ASCII letters, digits, hyphens and underscores."""
    return key if re.fullmatch(r"\w[\w-]*", key, re.ASCII) else plain(key) or "unnamed"
