"""Every setting of the last build and digests of its inputs, for `isophone build --study`."""

from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.exports.request import Request
from isophone.ingest.store.freshness import Freshness, freshness, freshness_message, last_settings
from isophone.warehouse.repeating import study_of


def write(request: Request) -> list[Path]:
    con = request.con
    if freshness(con) is not Freshness.FRESH:
        raise IsophoneError(f"The last build cannot be recorded. {freshness_message(con)}")
    study = study_of(con, last_settings(con))
    return request.save_text(f"{study.model_dump_json(indent=1)}\n", "study.json")
