"""A user's image, made small enough to be kept in a result and sent to a page."""

import base64
import io
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from quaysim.kernel.errors import InputError
from quaysim.scene.live import XY
from quaysim.scene.marks import SiteImage

ADDRESS_START = "data:image/webp;base64,"
_MOST_PIXELS_A_SIDE = 2_400


class Backdrop(NamedTuple):
    """An image with its bottom left corner `at`, and its size in metres."""

    address: str
    """The whole image, as a data URL."""
    at: XY
    width: float
    height: float


def read_backdrop(image: SiteImage) -> Backdrop:
    from PIL.Image import DecompressionBombError

    try:
        file = Path(image.file).expanduser().resolve()
        address, shape = _encoded(file, file.stat().st_mtime_ns)
    except (OSError, TypeError, ValueError, SyntaxError, DecompressionBombError) as error:
        problem = getattr(error, "strerror", None) or error
        raise InputError(f"SiteImage: {image.file} cannot be read ({problem}). Give a PNG or JPEG file.") from None
    return Backdrop(address, image.at, image.width, image.width * shape)


@lru_cache(maxsize=8)
def _encoded(file: Path, _changed_at: int) -> tuple[str, float]:
    """Its data URL, and its height over its width."""
    from PIL import Image, ImageOps

    with Image.open(file, formats=("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")) as opened:
        image = ImageOps.exif_transpose(opened).convert("RGBA")
    shape = image.height / image.width
    image.thumbnail((_MOST_PIXELS_A_SIDE, _MOST_PIXELS_A_SIDE))
    content = io.BytesIO()
    image.save(content, "WEBP", quality=80, method=0)
    return ADDRESS_START + base64.b64encode(content.getvalue()).decode(), shape
