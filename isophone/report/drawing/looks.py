"""What a journal asks of a figure: its width, the size of its type, and no colour."""

from dataclasses import dataclass

LABEL_SIZE = 7.0  # no type is smaller
POINTS_PER_MM = 72 / 25.4
IMAGE_FORMATS = ("svg", "pdf", "png")


@dataclass(frozen=True)
class Look:
    width: float | None = None  # in points. With none, a figure takes the room that it needs.
    font_size: float = LABEL_SIZE
    is_grey: bool = False

    @property
    def zoom(self) -> float:
        """Larger type is a narrower figure, enlarged."""
        return self.font_size / LABEL_SIZE
