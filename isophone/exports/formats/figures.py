"""The report's figures, one file each."""

from pathlib import Path
from typing import cast, get_args

from isophone.exports.request import Request, require_choice
from isophone.report.drawing.formats import ImageFormat
from isophone.report.files import write_figures


def write(request: Request) -> list[Path]:
    image_format = cast(ImageFormat, request.image_format.lower())
    require_choice("image format", image_format, get_args(ImageFormat))
    return request.save_folder(
        lambda folder: write_figures(
            request.db, folder, image_format, request.space.encoder, request.origin
        )
    )
