"""What perception keeps of a camera's view in the data folder: a reference frame, and taught fixture places."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import TypeAdapter

from kitter.cell.camera import Camera
from kitter.errors import BadInput
from kitter.files.text import replacing
from kitter.vision.images import Image, Mask

FORMAT = 1
_PARTS = TypeAdapter(list[dict[str, int]])


class Reference(NamedTuple):
    """A frame from when the calibration was known to hold."""

    image: Image
    covered: Mask
    """By parts and by the robot."""
    moved: bool = False


class Build(NamedTuple):
    """One guided build on a fixture place."""

    frames: list[Image]
    """The empty place, and then one after each step."""
    parts: list[dict[str, int]]
    """What each step added."""


@dataclass(frozen=True)
class Memory:
    """What was stored under another calibration is not used."""

    folder: Path
    camera_name: str
    camera: Camera

    def reference(self) -> Reference | None:
        stored = self._read("camera", self.camera_name)
        return Reference(stored["image"], stored["covered"], bool(stored["moved"])) if stored else None

    def keep_reference(self, reference: Reference) -> None:
        self._write("camera", self.camera_name, reference._asdict())

    def build(self, place: str) -> Build | None:
        stored = self._read("place", place)
        return Build(list(stored["frames"]), _PARTS.validate_json(stored["parts"].item())) if stored else None

    def keep_build(self, place: str, build: Build) -> None:
        self._write("place", place, {"frames": np.stack(build.frames), "parts": _PARTS.dump_json(build.parts)})

    def is_outdated(self, place: str) -> bool:
        return self._path("place", place).exists() and self.build(place) is None

    def _path(self, kind: str, name: str) -> Path:
        return self.folder / f"{kind}-{quote(name, safe='')}.npz"

    def _calibration(self) -> str:
        return self.camera.model_dump_json(
            include={"size_px", "focal_px", "centre_px", "distortion", "base_tform_camera"}
        )

    def _read(self, kind: str, name: str) -> dict[str, NDArray[Any]]:
        path = self._path(kind, name)
        if not path.exists():
            return {}
        try:
            with np.load(path) as file:
                stored = dict(file)
            if stored["format"] > FORMAT:
                raise BadInput(f"{path}: written by a newer kitter (format {stored['format']})")
            return stored if stored["calibration"].item() == self._calibration() else {}
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise BadInput(f"{path}: damaged; check the camera's calibration, and delete this file") from error

    def _write(self, kind: str, name: str, arrays: Mapping[str, ArrayLike]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(kind, name)) as file:
            np.savez(file, allow_pickle=False, format=FORMAT, calibration=self._calibration(), **arrays)
