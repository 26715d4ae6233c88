"""The pictures that a data folder keeps beside the log: frames and clips."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.text import replacing
from kitter.home import Home
from kitter.v1.archive_pb2 import Clip

CLIP_FORMAT = 1
_GRACE_S = 3600
"""A younger frame may yet be cited."""


def frame_file(home: Home, sha256: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{64}", sha256):
        raise BadInput(f"{sha256[:80]!r} is not a frame's SHA-256")
    return home.frames / f"{sha256}.jpg"


def cited_folder(home: Home) -> Path:
    """A second link to each frame that an as-built record cites."""
    return home.frames / "cited"


def cite(home: Home, frames: Iterable[str]) -> None:
    cited_folder(home).mkdir(parents=True, exist_ok=True)
    for sha256 in frames:
        with suppress(FileExistsError, FileNotFoundError, BadInput):
            (cited_folder(home) / f"{sha256}.jpg").hardlink_to(frame_file(home, sha256))


def clip_file(home: Home, position: int) -> Path:
    return home.clips / f"{position:012}.clip"


def keep_clip(home: Home, position: int, clip: Clip) -> None:
    clip.format = CLIP_FORMAT
    home.clips.mkdir(exist_ok=True)
    with replacing(clip_file(home, position)) as file:
        file.write(clip.SerializeToString())


def trim_pictures(home: Home, now_s: float, keep_s: float, most_bytes: float) -> int:
    """Remove clips and uncited frames when they expire or room runs out; cited frames only if it still does.

    Returns the bytes of the cited frames that there were.
    """
    pictures = sorted(_pictures(home), key=lambda each: (each[1].st_nlink > 1, each[1].st_mtime))
    total = sum(status.st_size for _, status in pictures)
    for path, status in pictures:
        age_s = now_s - status.st_mtime
        if age_s > _GRACE_S and (total > most_bytes or (age_s > keep_s and status.st_nlink == 1)):
            (cited_folder(home) / path.name).unlink(missing_ok=True)
            path.unlink()
            total -= status.st_size
    return sum(status.st_size for _, status in pictures if status.st_nlink > 1)


def _pictures(home: Home) -> Iterator[tuple[Path, os.stat_result]]:
    return ((path, path.stat()) for path in (*home.frames.glob("*.jpg"), *home.clips.glob("*.clip")))
