"""The report's figures, one file each."""

from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.exports.request import Request, require_choice
from isophone.report.drawing.looks import IMAGE_FORMATS, POINTS_PER_MM, Look
from isophone.report.files import write_figures
from isophone.report.study import Study

NARROWEST_IN_LETTERS = 28


def write(request: Request) -> list[Path]:
    image_format = request.image_format.lower()
    require_choice("image format", image_format, IMAGE_FORMATS)
    look = _look(request)
    study = Study(request.con, request.space.encoder, request.languages, request.origin)
    return request.save_folder(
        lambda folder: write_figures(study, folder, image_format, look, request.only)
    )


def _look(request: Request) -> Look:
    if not 4 <= request.font_size <= 30:
        raise IsophoneError(
            f"--font-size is in points, from 4 to 30, and not {request.font_size:g}."
        )
    if request.width is None:
        return Look(None, request.font_size, request.greyscale)
    least = round(NARROWEST_IN_LETTERS * request.font_size / POINTS_PER_MM)
    if not least <= request.width <= 2000:
        raise IsophoneError(
            f"--width is in millimetres, such as 85 for one column. Type of {request.font_size:g} "
            f"points needs from {least} to 2,000."
        )
    return Look(request.width * POINTS_PER_MM, request.font_size, request.greyscale)
