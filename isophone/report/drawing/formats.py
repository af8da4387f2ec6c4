"""The picture formats, apart from the drawing code so that checking a path costs no import."""

from pathlib import Path
from typing import Literal, get_args

from isophone.base.errors import IsophoneError

ImageFormat = Literal["svg", "pdf", "png"]


def format_of(file: Path) -> str:
    return file.suffix.lower().removeprefix(".")


def check_plot_path(file: Path) -> None:
    if format_of(file) not in get_args(ImageFormat):
        raise IsophoneError(f"Cannot draw to {file}. End its name with .png, .svg or .pdf.")
    if file.is_dir():
        raise IsophoneError(f"{file} is a folder. Name a file to write.")
