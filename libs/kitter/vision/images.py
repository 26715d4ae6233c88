"""Pictures as OpenCV holds them, and the one way to read them from files."""

import warnings
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
from numpy.typing import NDArray

from kitter.errors import BadInput
from kitter.files.text import replacing

Image = NDArray[np.uint8]
"""Shape (height, width, 3): blue, green, red."""

Mask = NDArray[np.bool_]
"""Shape (rows, columns)."""

Size = tuple[int, int]
"""Width and height in pixels."""

MAX_MEGAPIXELS = 64
MAX_SIDE_PX = 16_000
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM", "GIF")


def read_image(path: Path) -> Image:
    """As a viewer shows it: turned upright by its EXIF tag, and white where it is transparent."""
    too_large = BadInput(f"{path}: too large; the limits are {MAX_MEGAPIXELS} megapixels and {MAX_SIDE_PX} a side")
    try:
        # Pillow reads the size before the pixels, and raises for a file that is cut short. OpenCV does neither.
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(path, formats=_FORMATS) as picture:
            if picture.width * picture.height > MAX_MEGAPIXELS * 1e6 or max(picture.size) > MAX_SIDE_PX:
                raise too_large
            PIL.ImageOps.exif_transpose(picture, in_place=True)
            return _to_bgr(picture, path)
    except PIL.Image.DecompressionBombError as error:
        raise too_large from error
    except PIL.UnidentifiedImageError as error:
        raise BadInput(f"{path}: not a picture; save it as JPEG, PNG, TIFF, BMP or WebP") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise BadInput(f"{path}: {getattr(error, 'strerror', None) or f'a damaged picture: {error}'}") from error


def write_image(path: Path, image: Image) -> None:
    """As JPEG if the name says so, else as PNG."""
    with replacing(path) as file:
        file.write(to_jpeg(image) if path.suffix.lower() in (".jpg", ".jpeg") else cv2.imencode(".png", image)[1].data)


def to_jpeg(image: Image, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(jpeg: bytes) -> Image:
    """For frames of the cell's own making."""
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)


def size_of(image: Image | Mask) -> Size:
    return image.shape[1], image.shape[0]


def scaled(image: Image, scale: float) -> Image:
    size = [max(1, round(scale * side)) for side in size_of(image)]
    return image if scale == 1 else np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)


def _to_bgr(picture: PIL.Image.Image, path: Path) -> Image:
    if picture.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.asarray(picture, np.float32))
        picture = PIL.Image.fromarray(_to_8_bits(levels, least_bits=0 if picture.mode == "F" else 8))
    elif picture.mode == "RGB" and max(high for _, high in np.array(picture.getextrema())) < 16:
        # Pillow keeps the high byte of 16-bit colour, which leaves next to nothing of a 12-bit camera's.
        deep = cv2.imread(str(path), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
        if deep is not None:
            return _to_8_bits(deep.astype(np.float32), least_bits=8)
    if picture.has_transparency_data:
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    rgb = np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), np.uint8)


def _to_8_bits(levels: NDArray[np.float32], least_bits: int) -> NDArray[np.uint8]:
    """Industrial cameras store 10 or 12 bits in 16, so white is the end of the least such range that holds all."""
    whites = [max(2**bits - 1, 1) for bits in (least_bits, 8, 10, 12, 16, 32)]
    white = next((white for white in whites if levels.max() <= white), levels.max())
    return np.asarray(np.rint(levels.clip(0) * (255 / white)), np.uint8)
