"""Languages as points, or the closest pairs as lines (RFC 7946)."""

import json
import math
from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.exports.provenance import provenance, why_empty
from isophone.exports.request import Request, require_choice
from isophone.warehouse.publishing import choose_space
from isophone.warehouse.tables import Row, rows_of

# A file has one kind of geometry, so that it opens as one layer.
LAYERS = {
    "languages": """
        with nearest as (
            select language_a as language, language_b as nearest, lda_cosine
            from language_distances
            where encoder = $encoder and lda_cosine is not null
            qualify row_number() over (partition by language_a order by lda_cosine, language_b) = 1
        )
        select
            language, own.name, own.glottocode, own.family, own.subfamily, own.macroarea,
            samples.n_clips, samples.n_speakers, samples.is_trained,
            nearest, other.name as nearest_name, lda_cosine as nearest_lda_cosine,
            [[own.longitude, own.latitude]] as points
        from languages as own
        inner join language_samples as samples using (language)
        left join nearest using (language)
        left join (select language as nearest, name from languages) as other using (nearest)
        where samples.encoder = $encoder
        order by language
    """,
    "closest_pairs": """
        select
            a.name || ' – ' || b.name as name, pairs.* exclude (encoder),
            [[a.longitude, a.latitude], [b.longitude, b.latitude]] as points
        from closest_pairs as pairs
        inner join languages as a on pairs.language_a = a.language
        inner join languages as b on pairs.language_b = b.language
        where pairs.encoder = $encoder
        order by pairs.rank
    """,
}
# Their nearest language is measured among the references of a placement.
PLACED = """
    select
        language || ' (placed)' as language, name || ' (placed)' as name, n_clips, n_speakers,
        verdict, neighbor as nearest, neighbor_name as nearest_name,
        distance as nearest_lda_cosine, placed_sets.space, placed_sets.space_size,
        [[longitude, latitude]] as points
    from placed_sets
    left join (from placements where rank = 1) using (encoder, language)
    where encoder = $encoder
    order by all
"""


def write(request: Request) -> list[Path]:
    layer, space = request.table or "languages", choose_space(request.con, request.encoder)
    require_choice("map layer", layer, LAYERS)
    if request.include_placed and layer != "languages":
        raise IsophoneError("Placed sets are points. Leave out --table or --include-placed.")
    rows = [
        row
        for query in [LAYERS[layer], *[PLACED] * request.include_placed]
        for row in rows_of(request.con.sql(query, params={"encoder": space.encoder}))
    ]
    if not rows:
        raise IsophoneError(f"There is nothing in {layer} to map. {why_empty(request, layer)}")
    features: list[Row] = [
        {
            "type": "Feature",
            "geometry": _geometry(row.pop("points")),
            "properties": row
            | {
                "encoder": space.encoder,
                "space": row.get("space", space.name),
                "space_size": row.get("space_size", space.space_size),
            },
        }
        for row in rows
    ]
    if unplaced := [each["properties"]["name"] for each in features if not each["geometry"]]:
        notify(f"In the layer's table but not on its map, with no coordinates: {listed(unplaced)}.")
    collection = {
        "type": "FeatureCollection",
        "name": layer,
        "description": " ".join(provenance(request, space)),
        "features": features,
    }
    text = json.dumps(collection, ensure_ascii=False, allow_nan=False, indent=1)
    return request.save_text(f"{text}\n", f"{layer}.geojson")


def _geometry(points: list[list[float]]) -> Row | None:
    if any(None in point for point in points):
        return None
    if len(points) == 1:
        return {"type": "Point", "coordinates": points[0]}
    return {"type": "MultiLineString", "coordinates": _short_way(*points)}


def _short_way(start: list[float], end: list[float]) -> list[list[list[float]]]:
    """A line over the antimeridian is cut there, or it would be drawn round the world."""
    (x0, y0), (x1, y1) = start, end
    if not 180 < abs(x1 - x0) < 360:
        return [[start, end]]
    edge = math.copysign(180, x0)
    y = y0 + (y1 - y0) * (edge - x0) / (x1 + 2 * edge - x0)
    return [[start, [edge, y]], [[-edge, y], end]]
