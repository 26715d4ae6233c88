"""Keep the frames that decided something."""

import hashlib
from pathlib import Path

from kitter.files.text import replacing
from kitter.vision.images import Image, to_jpeg


def store_frame(image: Image, folder: Path) -> str:
    """Write `image` as `folder/SHA256.jpg`, and return that hash."""
    jpeg = to_jpeg(image)
    sha256 = hashlib.sha256(jpeg).hexdigest()
    folder.mkdir(exist_ok=True)
    with replacing(folder / f"{sha256}.jpg") as file:
        file.write(jpeg)
    return sha256
