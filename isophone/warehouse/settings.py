"""The settings of a build. A recipe is a named set of them."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from isophone.base.errors import IsophoneError


class Settings(BaseModel):
    """The defaults are the default recipe. docs/reference/warehouse.md explains each."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    recipe: Literal["default", "paper"] = "default"
    encoder: str | None = None
    vector: str | None = None
    unit: str = "language"
    languages: list[str] = []
    groups: dict[str, list[str]] = {}
    seed: int = Field(default=0, ge=0, lt=2**31)
    min_clips: int | None = Field(default=None, ge=2)
    max_clips: int = Field(default=1000, ge=2)
    outlier_share: float | None = Field(default=None, ge=0, le=0.5)
    silhouette_metric: Literal["cosine", "euclidean"] = "cosine"
    shrinkage: float | None = Field(default=None, ge=0, le=1)
    ignore_microphones: bool = True
    correct_noise: bool = True
    balance_languages: bool = True
    use_atlas: bool = True
    word_list: Literal["standard", "first"] = "standard"
    keep_loans: bool = False
    fid_sample_size: int = Field(default=25, ge=10)
    n_resamples: int = Field(default=100, ge=10)
    n_permutations: int = Field(default=999, ge=19)

    @field_validator("unit", mode="before")
    @classmethod
    def _joined(cls, unit: object) -> object:
        return ",".join(map(str, unit)) if isinstance(unit, list | tuple) else unit


# Törö, Suni and Šimko (2025).
PAPER = {
    "min_clips": 20,
    "outlier_share": 0.1,
    "silhouette_metric": "euclidean",
    "shrinkage": 0,
    "ignore_microphones": False,
    "correct_noise": False,
    "balance_languages": False,
    "use_atlas": False,
    "word_list": "first",
    "keep_loans": True,
}


def resolve_settings(given: Mapping[str, Any]) -> Settings:
    try:
        return Settings(**{**(PAPER if given.get("recipe") == "paper" else {}), **given})
    except ValidationError as error:
        fault = error.errors()[0]
        name = fault["loc"][0]
        if fault["type"] == "extra_forbidden":
            known = ", ".join(Settings.model_fields)
            raise IsophoneError(f"There is no setting {name}. The settings are {known}.") from error
        raise IsophoneError(
            f"The setting {name} cannot be {fault['input']!r}. {fault['msg']}."
        ) from error


def noun_for(unit: str) -> str:
    """What to call one value of a unit: the column `village_id` holds villages."""
    if "," in unit:
        return "group"
    return re.sub(r"_(id|code|name|number)$", "", unit).replace("_", " ")
