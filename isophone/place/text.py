"""Placements as they are read in a terminal."""

from textwrap import fill

import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import map_reduce
from tabulate import tabulate

from isophone.base.progress import counted
from isophone.place.result import PlaceResult
from isophone.place.wording import explanation
from isophone.warehouse.listening import stray_table
from isophone.warehouse.tables import Row

TOP_CONFUSIONS = 5
MOST_STRAYS = 30
CLOSING = "Sounding alike is no evidence of common descent; speakers and microphones count too."


def describe(result: PlaceResult, top: int) -> str:
    sections: list[str] = []
    for about in result.placed_sets.to_pylist():
        ranking, confusions = (
            _of_set(table, about) for table in (result.placements, result.language_confusions)
        )
        parts = [
            f"{_heading(about)}\n{fill(about['summary'], 100)}",
            strays_of(result, about),
            _ranking(ranking[:top]),
            fill(explanation(ranking[:1], _of_set(result.explanations, about)), 100),
            _confusions(confusions[:TOP_CONFUSIONS]),
            "\n".join(fill(caveat, 100) for caveat in about["caveats"]),
        ]
        sections.extend(filter(None, parts))
    return "\n\n".join(filter(None, [*sections, between_sets(result, top), CLOSING]))


def strays_of(result: PlaceResult, about: Row) -> str:
    strays = [clip for clip in _of_set(result.clip_neighbors, about) if clip["is_stray"]]
    if not strays:
        return ""
    table = stray_table(strays[:MOST_STRAYS], result.clip_spans.to_pylist())
    which = "them all" if len(strays) > MOST_STRAYS else "them"
    return f"{table}\n`isophone export tiers --out FOLDER` marks {which} for ELAN or Praat."


def between_sets(result: PlaceResult, top: int) -> str:
    """Each set's nearest few. A pair of sets that were both placed just now is given once."""
    pairs = sorted(result.set_distances.to_pylist(), key=lambda pair: pair["distance"])
    own = map_reduce(pairs, lambda pair: pair["language_a"]).values()
    most = max(top // len(own), 1) if len(pairs) > 2 * top else top
    shown = {frozenset((p["language_a"], p["language_b"])): p for one in own for p in one[:most]}
    return _table(
        sorted(shown.values(), key=lambda pair: pair["distance"]),
        {
            "placed sets": "{language_a} and {language_b}",
            "distance": "{distance:.2f}",
            "90% interval": "{distance_low:.2f} to {distance_high:.2f}",
        },
    )


def _of_set(table: pa.Table, about: Row) -> list[Row]:
    return table.filter(pc.field("language") == about["language"]).to_pylist()


def _heading(about: Row) -> str:
    name, language = about["name"], about["language"]
    speakers = (
        counted(about["n_speakers"], "speaker") if about["n_speakers"] else "speakers unknown"
    )
    return (
        f"{name if name == language else f'{name} ({language})'}: "
        f"{counted(about['n_clips'], 'clip')}, {about['duration_s']:.0f} s, {speakers}, "
        f"{about['encoder']}"
    )


def _ranking(rows: list[Row]) -> str:
    return _table(
        [row | {"rests_on": _rests_on(row)} for row in rows],
        {
            "": "{rank}",
            "sounds like": "{neighbor_name} ({neighbor})",
            "family": "{subfamily}",
            "distance": "{distance:.2f}",
            "90% interval": "{distance_low:.2f} to {distance_high:.2f}",
            "nearest": "{p_nearest:.0%}",
            "cosine": "{cosine_similarity:.3f}",
            "FID": "{fid:,.0f}",
            "FID floor": "{fid_floor:,.0f}",
            "trained on": "{is_trained}",
            "LDND": "{lexical_ldnd:.2f}",
            "km": "{geographic_km:,.0f}",
            "rests on": "{rests_on}",
        },
    )


def _rests_on(row: Row) -> str | None:
    if row["neighbor_clips"] is None:
        return None
    seconds, speakers = row["neighbor_duration_s"], row["neighbor_speakers"]
    size = f"{seconds:,.0f} s" if seconds else counted(row["neighbor_clips"], "clip")
    voices = counted(speakers, "known speaker") if speakers else "speakers unknown"
    return f"{size}, {voices}; {row['neighbor_corpora']}"


def _confusions(rows: list[Row]) -> str:
    return _table(
        rows,
        {
            "the encoder takes it for": "{predicted_name} ({predicted_language})",
            "clips": "{rate:.0%}",
            "mean probability": "{mean_probability:.0%}",
            "rate on other languages": "{base_rate:.1%}",
        },
    )


def _table(rows: list[Row], templates: dict[str, str]) -> str:
    """Columns with nothing known are left out."""
    columns = {title: [_cell(form, row) for row in rows] for title, form in templates.items()}
    shown = {title: cells for title, cells in columns.items() if any(cells)}
    return tabulate(shown, headers="keys", disable_numparse=True)


def _cell(template: str, row: Row) -> str:
    known = {
        key: ("no", "yes")[value] if isinstance(value, bool) else value
        for key, value in row.items()
        if value is not None
    }
    try:
        return template.format(**known)
    except KeyError:
        return ""
