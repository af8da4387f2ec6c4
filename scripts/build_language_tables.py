"""Remake the shipped tables of codes, names and Glottolog facts from the qwanqwa package.

    python scripts/build_language_tables.py GLOTTOLOG_CLDF/languages.csv

The Glottolog file supplies what qwanqwa lacks: macroareas, and a few parents without which their
languages would pass for isolates.
"""

import csv
import gzip
import io
import json
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from qq import Database, Languoid
from qq.constants import DEFAULT_DB_PATH

from isophone.ingest.languages.labels import fold_name
from isophone.ingest.languages.shipped import DATA, shipped_rows

SPECIAL_CODES = {"mis", "mul", "und", "zxx"}
BOOKKEEPING = "book1242"


def main(glottolog_languages: Path) -> None:
    languoids = Database.load().all_languoids
    with glottolog_languages.open(encoding="utf-8", newline="") as file:
        official = {row["ID"]: row for row in csv.DictReader(file)}
    write(
        "languoids.csv.gz",
        "glottocode,parent,name,level,latitude,longitude,macroarea",
        (tree_row(one, official.get(one.glottocode, {})) for one in languoids if one.level),
    )

    retired = retired_codes(languoids)
    no_keys = {None, *SPECIAL_CODES, *(code for codes in retired.values() for code in codes)}
    coded = [one for one in languoids if one.iso_639_3 not in no_keys]
    write(
        "codes.csv.gz",
        "iso_639_3,name,glottocode,other_codes,subtags",
        (code_row(one, retired[one.iso_639_3]) for one in coded),
    )

    # Dialects without a code are left out: many bear the name of a town or a compass point.
    uncoded = [one for one in languoids if one.is_language and not one.iso_639_3]
    write("name_bearers.csv.gz", "name,languages", name_bearers(coded + uncoded))
    write("short_names.csv.gz", "name,languages", short_names(coded + uncoded))


def tree_row(languoid: Languoid, official: dict[str, str]) -> tuple[object, ...]:
    parent = languoid.parent and languoid.parent.glottocode
    return (
        languoid.glottocode,
        parent or official.get("Language_ID") or official.get("Family_ID"),
        languoid.name,
        languoid.level and languoid.level.value,
        languoid.latitude,
        languoid.longitude,
        official.get("Macroarea"),
    )


def retired_codes(languoids: list[Languoid]) -> dict[str | None, set[str]]:
    """The codes that each current code replaced. A code that was split has no one successor."""
    current = {one.iso_639_3 for one in languoids if one.scope}
    retirements = [(one, old) for one in languoids for old in one.deprecated_codes or []]
    split = {old.code for _, old in retirements if old.split_into}
    retired = defaultdict(set)
    for successor, old in retirements:
        if successor.iso_639_3 in current and old.code not in current | split:
            retired[successor.iso_639_3].add(old.code)
    return retired


def code_row(languoid: Languoid, retired: set[str]) -> tuple[object, ...]:
    others = {languoid.iso_639_1, languoid.iso_639_2b, *retired} - {languoid.iso_639_3}
    subtags = {*(languoid.script_codes or []), *(languoid.country_codes or [])}
    return (
        languoid.iso_639_3,
        languoid.name_in("en") or languoid.name,
        languoid.glottocode if languoid.level else None,
        " ".join(sorted(code for code in others if code and code.isalpha())),
        " ".join(sorted(subtags)).lower(),
    )


def name_bearers(languoids: list[Languoid]) -> list[tuple[str, str]]:
    """The languages that bear each English name. `Basa (Cameroon)` also counts as `Basa`."""
    standard = {label: key for label, key, _ in shipped_rows("aliases.csv")}
    bearers = defaultdict(set)
    with zipfile.ZipFile(DEFAULT_DB_PATH.with_name("names.zip")) as archive:
        for languoid in languoids:
            if languoid.root_family and languoid.root_family.glottocode == BOOKKEEPING:
                continue
            key = str(languoid.iso_639_3 or languoid.glottocode)
            for name in english_names(archive, languoid):
                for form in (name, re.sub(r"\s*\(.*\)", "", name)):
                    bearers[fold_name(form)].add(standard.get(key, key))
    return [(name, " ".join(sorted(keys))) for name, keys in bearers.items() if name]


def short_names(languoids: list[Languoid]) -> list[tuple[str, str]]:
    """The lesser names that could pass for codes: synonyms, and the `Tat` of `Muslim Tat`."""
    bearers = defaultdict(set)
    with zipfile.ZipFile(DEFAULT_DB_PATH.with_name("names.zip")) as archive:
        for languoid in languoids:
            main = english_names(archive, languoid)
            last_words = {word for name in main for word in name.split()[-1:]}
            for name in english_names(archive, languoid, with_synonyms=True) | last_words:
                if re.fullmatch("[A-Z][a-z]{1,2}", name):
                    bearers[name.lower()].add(str(languoid.iso_639_3 or languoid.glottocode))
    return [(name, " ".join(sorted(keys))) for name, keys in bearers.items()]


def english_names(
    archive: zipfile.ZipFile, languoid: Languoid, with_synonyms: bool = False
) -> set[str]:
    entries = json.loads(archive.read(f"{languoid.id}.json"))
    english = [one for one in entries if one["bcp_47_code"] == "en"]
    names = {one["name"] for one in english if one["is_canonical"] or with_synonyms}
    return names | {languoid.name or ""}


def write(name: str, header: str, rows: Iterable[tuple[object, ...]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header.split(","), *sorted(rows)])
    (DATA / name).write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
