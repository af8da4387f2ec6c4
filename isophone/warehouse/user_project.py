"""A dbt project of the user's own, with isophone's models in it as a package."""

import json
import shutil
from pathlib import Path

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
PROJECT = {
    "name": "my_study",
    "profile": "isophone",
    "flags": {"send_anonymous_usage_stats": False},
    "models": {"my_study": {"+materialized": "table"}},
}


def write_project(db: Path, folder: Path) -> None:
    """Run again after an upgrade, this renews isophone's models and leaves the user's files."""
    package = folder / "dbt_packages" / "isophone"
    if not package.exists():
        if folder.exists() and any(folder.iterdir()):
            raise IsophoneError(f"{folder} is not empty. Name a new folder for the project.")
        _write_own_files(db, folder)
    shutil.rmtree(package, ignore_errors=True)
    for part in ("models", "macros"):
        shutil.copytree(project_folder() / part, package / part)
    shutil.copy(project_folder() / "dbt_project.yml", package)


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
