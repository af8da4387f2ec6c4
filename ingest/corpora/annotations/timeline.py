"""Stretches of a recording, and how much of other stretches they cover."""

from bisect import bisect_left, insort
from collections.abc import Iterable

Span = tuple[float, float]


def length(span: Span) -> float:
    return span[1] - span[0]


class Timeline:
    """The stretches of a recording that are already taken."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._spans: list[Span] = []  # sorted and disjoint
        for span in sorted(spans):
            self._spans += self.free_parts(*span)

    @property
    def seconds(self) -> float:
        return sum(map(length, self._spans))

    def free_parts(self, start: float, end: float) -> list[Span]:
        parts = []
        index = max(bisect_left(self._spans, (start, start)) - 1, 0)
        while index < len(self._spans) and self._spans[index][0] < end:
            taken_start, taken_end = self._spans[index]
            if taken_start > start:
                parts.append((start, taken_start))
            start = max(start, taken_end)
            index += 1
        return [*parts, (start, end)] if start < end else parts

    def take(self, start: float, end: float) -> Span | None:
        """Take the longest free part of a stretch, unless that is under half of it."""
        part = max(self.free_parts(start, end), key=length, default=None)
        if part is None or length(part) < (end - start) / 2:
            return None
        insort(self._spans, part)
        return part

    def shared_seconds(self, other: "Timeline") -> float:
        free = (part for span in other._spans for part in self.free_parts(*span))
        return other.seconds - sum(map(length, free))

    def covers(self, other: "Timeline") -> float:
        """The share of the other's time that lies within this one."""
        return self.shared_seconds(other) / other.seconds

    def overlap(self, other: "Timeline") -> float:
        """The time shared, as a share of whichever of the two is shorter."""
        shorter = min(self.seconds, other.seconds)
        return self.shared_seconds(other) / shorter if shorter else 0
