from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.spaces.selection import lowest_share, silhouettes
from isophone.ingest.languages.labels import resolve_label
from isophone.warehouse.atlas import BuiltInAtlas, atlas_of
from isophone.warehouse.choices import check_size
from isophone.warehouse.clips import Clips, clips_by_encoder, lists
from isophone.warehouse.selection import USED, Selection, space_without_strays, status_of, strangers
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces import COLUMNS, has_enough_clips, own_centre, space_for
from isophone.warehouse.tables import Row, from_columns, rows_of, settings_of

# Two lie on opposite sides of their own centre, whatever they sound like.
FEWEST_VARIETIES = 3


def model(dbt: Any, session: Any) -> pa.Table:
    settings = settings_of(dbt.ref("int_settings"))
    encoders = {row["encoder"]: row for row in rows_of(dbt.ref("int_encoders"))}
    spoken = dict(dbt.ref("int_language_facts").select("language, base_language").fetchall())
    vectors = dbt.ref("int_study_vectors")

    def parts() -> Iterator[Row]:
        for encoder, clips in clips_by_encoder(vectors):
            check_size(len(clips.names), settings)  # plain `dbt build` makes no checks beforehand
            enough = has_enough_clips(clips, settings.min_clips, is_study=True)
            yield {"encoder": encoder, "clip_id": clips.ids[~enough], "status": "too few clips"}
            if enough.any():
                atlas = atlas_of(encoders[encoder], encoders[encoder]["vector_name"])
                yield {"encoder": encoder, **_located(clips[enough], atlas, settings, spoken)}

    return from_columns(
        "encoder varchar, clip_id varchar, silhouette double, status varchar, neighbor varchar, "
        "neighbor_name varchar, distance double, own_distance double, "
        f"is_stray boolean, coordinates float[], space struct({COLUMNS})",
        parts(),
    )


def _located(
    clips: Clips, atlas: BuiltInAtlas | None, settings: Settings, spoken: dict[str, str]
) -> Row:
    # A space that is fitted on the very clips that it measures makes a stray like its label.
    is_ordinary = settings.correct_noise and settings.outlier_share is None
    judging = settings if is_ordinary else Settings(seed=settings.seed)
    space = space_without_strays(clips, atlas, judging)
    selection = Selection.of(clips, space, settings)
    others = strangers(space, clips, settings.unit) if settings.use_atlas else None
    neighbors = selection.neighbors(others)
    names = {key: resolve_label(key.split()[0]).name for key in (others.names if others else ())}
    scores, status = (
        silhouettes(clips.vectors, clips.codes, settings.silhouette_metric),
        selection.status,
    )
    if settings.outlier_share is not None:
        status = status_of(
            clips, lowest_share(scores, clips.codes, settings.outlier_share), settings
        )
    used = selection.points[status == USED]
    if not is_ordinary:
        space = space_for(clips[status == USED], atlas, settings)
        used = space.locate(clips[status == USED])
    if len(used.names) >= FEWEST_VARIETIES and len({spoken[name] for name in used.names}) == 1:
        space = space.for_varieties(used, settings)
    centre = 0 if space.centre == "atlas" else own_centre(used, settings).astype(np.float32)
    return {
        "clip_id": clips.ids,
        "silhouette": scores,
        "status": status,
        **neighbors._asdict(),
        "neighbor_name": list(map(names.get, neighbors.neighbor)),
        "is_stray": selection.is_stray,
        "coordinates": lists(used.vectors[:] - centre, status != USED),
        "space": [space.row(), *[None] * (len(clips) - 1)],
    }
