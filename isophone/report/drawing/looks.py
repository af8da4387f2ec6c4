"""What a journal asks of a figure: its width, the size of its type, and no colour."""

from dataclasses import dataclass

import numpy as np
from matplotlib.collections import Collection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from numpy.typing import ArrayLike

from isophone.analytics.arrays import Floats

LABEL_SIZE = 7.0  # no type is smaller
POINTS_PER_MM = 72 / 25.4


@dataclass(frozen=True)
class Look:
    width: float | None = None  # in points. With none, a figure takes the room that it needs.
    font_size: float = LABEL_SIZE
    is_grey: bool = False

    @property
    def zoom(self) -> float:
        """Larger type is a narrower figure, enlarged."""
        return self.font_size / LABEL_SIZE


def enlarge(figure: Figure, zoom: float) -> None:
    figure.set_size_inches(zoom, zoom)
    ticks = {
        label for axes in figure.axes for label in axes.get_xticklabels() + axes.get_yticklabels()
    }
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        for label in axis.get_ticklabels()[:1]:
            # Saving may make the ticks anew, from these settings.
            axis.set_tick_params(labelsize=float(label.get_fontsize()) * zoom)
    for text in set(figure.findobj(Text)) - ticks:
        text.set_fontsize(float(text.get_fontsize()) * zoom)


def turn_grey(figure: Figure) -> None:
    """Every scale of colours in the figures runs from dark to light, so it survives this."""
    for artist in figure.findobj():
        if isinstance(artist, AxesImage | Collection) and artist.get_array() is not None:
            shades = ListedColormap(_grey(artist.cmap(np.linspace(0, 1, 256))))
            artist.set_cmap(shades.with_extremes(bad="white"))
        elif isinstance(artist, Collection):
            artist.set(
                facecolor=_grey(artist.get_facecolor()), edgecolor=_grey(artist.get_edgecolor())
            )
        elif isinstance(artist, Patch):
            faces = (artist.get_facecolor(), artist.get_edgecolor())
            artist.set(facecolor=_grey(faces)[0], edgecolor=_grey(faces)[1])
        elif isinstance(artist, Line2D):
            for part in ("markerfacecolor", "markeredgecolor", "color"):
                for shade in _grey(getattr(artist, f"get_{part}")()):  # "none" has no rows
                    artist.set(**{part: tuple(shade)})
        elif isinstance(artist, Text):
            artist.set_color(tuple(_grey(artist.get_color())[0]))


def _grey(colours: ArrayLike) -> Floats:
    rgba = to_rgba_array(colours).copy()
    rgba[:, :3] = (rgba[:, :3] @ (0.299, 0.587, 0.114)).clip(0, 1)[:, None]
    return rgba
