"""Make a step's picture fit for the operator's screen."""

import hashlib
import io
from pathlib import Path

from kitter.errors import BadInput, needing_extra

MAX_MB = 30
MAX_MEGAPIXELS = 50
SCREEN_PIXELS = 1_280
SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff")
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF")
_TOO_LARGE = f"the picture is over the limit of {MAX_MB} MB or {MAX_MEGAPIXELS} megapixels"


def picture_id(content: bytes) -> str:
    """Of the file as it was given, so that another version of the JPEG encoder makes no new release."""
    return hashlib.sha256(content).hexdigest()


def read_picture(folder: Path, link: str) -> bytes:
    if "://" in link:
        raise BadInput("kitter fetches nothing from the network; save the picture, and name the file")
    try:
        with (folder / link).open("rb") as file:
            return file.read(MAX_MB * 1_000_000 + 1)
    except (OSError, ValueError) as error:
        raise BadInput(getattr(error, "strerror", None) or str(error)) from error


def for_screen(content: bytes) -> bytes:
    """As a JPEG, upright and on white. Nothing of the file but its pixels reaches a browser."""
    with needing_extra("manuals"):
        from PIL import Image, ImageOps
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if len(content) > MAX_MB * 1_000_000 or image.width * image.height > MAX_MEGAPIXELS * 1_000_000:
            raise BadInput(_TOO_LARGE)
        image.draft(None, (SCREEN_PIXELS, SCREEN_PIXELS))
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise BadInput(_TOO_LARGE) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise BadInput("the file is damaged, or no JPEG, PNG, GIF, WebP, BMP or TIFF") from error
    upright.thumbnail((SCREEN_PIXELS, SCREEN_PIXELS))
    jpeg = io.BytesIO()
    Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB").save(
        jpeg, "JPEG", quality=88
    )
    return jpeg.getvalue()
