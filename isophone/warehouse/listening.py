"""Where to listen to a clip, as the terminal says it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from more_itertools import map_reduce
from tabulate import tabulate

from isophone.warehouse.tables import Row

# Stretches of one file with less than this between them are given as one.
LONGEST_GAP_S = 5
MOST_PLACES = 3
LONGEST_PATH = 40  # in a brief table


def stray_table(
    strays: Sequence[Row], spans: Sequence[Row], label: str | None = None, is_brief: bool = True
) -> str:
    """From rows of `clip_neighbors` and `clip_spans`. `label` heads a column of their languages.

    A brief one has one short line for each clip.
    """
    spans_of = map_reduce(spans, lambda span: span["clip_id"])
    rows = [
        (_places(spans_of.get(clip["clip_id"], [])), clip["language"], _likeness(clip))
        for clip in strays
    ]
    lines = [
        [
            _tail(path) if is_brief else path,
            times,
            *([language, likeness] if turn == 0 else ["", ""]),
        ]
        for places, language, likeness in sorted(rows)
        for turn, (path, times) in enumerate(places[:1] if is_brief else places)
    ]
    columns = zip(["file", "times", label, "sounds like"], zip(*lines, strict=True), strict=True)
    return tabulate({t: cells for t, cells in columns if t}, "keys", "plain", disable_numparse=True)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}"


def _tail(path: str) -> str:
    return path if len(path) <= LONGEST_PATH else f"...{path[3 - LONGEST_PATH :]}"


def _likeness(clip: Row) -> str:
    return f"{clip['neighbor_name']}, at {clip['distance']:.2f}"


def _places(spans: list[Row]) -> list[tuple[str, str]]:
    stretches: list[Row] = []
    for span in sorted((s for s in spans if s["path"]), key=lambda s: (s["path"], s["start_s"])):
        last = stretches[-1] if stretches else span
        if stretches and last["path"] == span["path"] and _gap(last, span) < LONGEST_GAP_S:
            last["end_s"] = span["end_s"]
        else:
            stretches.append(dict(span))
    places = [
        (_from_here(one["path"]), f"{clock(one['start_s'])} to {clock(one['end_s'])}")
        for one in stretches[:MOST_PLACES]
    ]
    more = [(f"and {len(stretches) - MOST_PLACES} more", "")] * (len(stretches) > MOST_PLACES)
    return places + more or [("(no audio)", "")]


def _gap(before: Row, after: Row) -> float:
    return after["start_s"] - before["end_s"]


def _from_here(path: str) -> str:
    with suppress(ValueError):
        return str(Path(path).relative_to(Path.cwd()))
    return path
