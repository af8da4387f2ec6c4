"""A dbt project of the user's own, with isophone's models in it as a package."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import yaml

from isophone.base.errors import IsophoneError
from isophone.warehouse.project import project_folder

EXAMPLE = """\
-- An example: languages that sound alike and are not related. Change it, or add more.
select encoder, language_a, language_b, lda_cosine, geographic_km
from {{ ref('language_distances') }}
where not same_family and language_a < language_b
order by lda_cosine
"""
PACKAGE = "vendor/isophone"
FIRST_PACKAGE = re.compile(r"^packages:.*\n(?: *(?:#.*)?\n)*( *-)", re.MULTILINE)
PROJECT = {
    "name": "my_study",
    "profile": "isophone",
    "flags": {"send_anonymous_usage_stats": False},
    "models": {"my_study": {"+materialized": "table"}},
}


def write_project(db: Path, folder: Path) -> None:
    """Run again, this renews or mends isophone's models and leaves the user's files."""
    if _read(folder / "dbt_project.yml").get("profile") != PROJECT["profile"]:
        if folder.exists() and any(folder.iterdir()):
            raise IsophoneError(f"{folder} is not empty. Name a new folder for the project.")
        _write_own_files(db, folder)
    _declare_package(folder)
    # The second is where `dbt deps` puts a link to the first, so that it need not be run.
    for package in (folder / PACKAGE, folder / "dbt_packages" / "isophone"):
        if package.is_symlink():
            package.unlink()
        shutil.rmtree(package, ignore_errors=True)
        for part in ("models", "macros"):
            shutil.copytree(project_folder() / part, package / part)
        shutil.copy(project_folder() / "dbt_project.yml", package)


def _declare_package(folder: Path) -> None:
    """`dbt deps` deletes every package that is not declared. The user's comments are kept."""
    files = (folder / name for name in ("dependencies.yml", "packages.yml"))
    file = next((one for one in files if _read(one).get("packages")), folder / "packages.yml")
    if not (packages := _read(file).get("packages")):
        file.write_text(f"packages:\n  - local: {PACKAGE}\n", encoding="utf-8")
    elif {"local": PACKAGE} not in packages:
        text = file.read_text(encoding="utf-8-sig")
        text, n_added = FIRST_PACKAGE.subn(rf"\g<0> local: {PACKAGE}\n\1", text, 1)
        if not n_added:
            raise IsophoneError(
                f"Add `local: {PACKAGE}` to the packages in {file}, and run this again."
            )
        file.write_text(text, encoding="utf-8")


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(file.read_bytes()) or {}) if file.is_file() else {}
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise IsophoneError(f"Mend {file}, which dbt could not read either: {error}") from error


def _write_own_files(db: Path, folder: Path) -> None:
    profile = yaml.safe_load((project_folder() / "profiles.yml").read_text(encoding="utf-8"))
    location = json.dumps(str(db.resolve()), ensure_ascii=False)
    profile["isophone"]["outputs"]["warehouse"]["path"] = (
        f"{{{{ env_var('ISOPHONE_DB', {location}) }}}}"
    )
    (folder / "models").mkdir(parents=True)
    files = {
        "dbt_project.yml": yaml.safe_dump(PROJECT, sort_keys=False),
        "profiles.yml": yaml.safe_dump(profile, sort_keys=False, allow_unicode=True, width=1000),
        "models/unrelated_soundalikes.sql": EXAMPLE,
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
