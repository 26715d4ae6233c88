"""The stored versions of a set-up: one file each, written once and never changed."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveInt

from kitter.cell.file import Cell
from kitter.cell.setup.layout import Layout
from kitter.errors import BadInput, NotFound
from kitter.files.documents import Document
from kitter.files.text import read_text, replacing

FORMAT = 1
_SHAPE_OF_THE_ARM = {"model", "tool_length_m", "payload_kg", "margin_m"}


class Basis(Document):
    """What the cell file said, of all that a layout replaces or was checked against."""

    layout: Layout
    arm_sha256: str = ""
    """Empty if there was no robot."""

    @classmethod
    def of(cls, cell: Cell, before: Self | None) -> Self:
        """To run without the robot for a while changes nothing."""
        if not cell.has_robot:
            home_rad, arm_sha256 = (before.layout.home_rad, before.arm_sha256) if before else (None, "")
            return cls(layout=Layout.of(cell, home_rad), arm_sha256=arm_sha256)
        calibration = cell.robot.calibration.read_bytes() if cell.robot.calibration else b""
        arm = cell.robot.model_dump_json(include=_SHAPE_OF_THE_ARM).encode() + calibration
        return cls(layout=Layout.of(cell), arm_sha256=hashlib.sha256(arm).hexdigest())


class Version(Document):
    format: Literal[1] = 1
    number: PositiveInt
    saved: datetime = Field(default_factory=lambda: datetime.now(UTC))
    author: str = ""
    """Empty for one that was taken from the cell file."""
    note: str = ""
    layout: Layout
    basis: Basis


@dataclass(frozen=True)
class Versions:
    folder: Path

    def has(self, number: int) -> bool:
        return self._path(number).exists()

    def newest(self) -> Version | None:
        numbers = [int(path.stem) for path in self.folder.glob("[0-9]" * 6 + ".json")]
        return self.read(max(numbers)) if numbers else None

    def read(self, number: int) -> Version:
        if not self.has(number):
            raise NotFound(f"the set-up has no version {number}")
        path = self._path(number)
        try:
            stored = json.loads(read_text(path, max_mb=5))
            if stored["format"] > FORMAT:
                raise BadInput(f"{path}: written by a newer kitter (format {stored['format']})")
            return Version.model_validate(stored)
        except (ValueError, KeyError, TypeError) as error:
            raise BadInput(f"{path}: damaged; put it back from a backup") from error

    def add(self, version: Version) -> None:
        self.folder.mkdir(exist_ok=True)
        with replacing(self._path(version.number)) as file:
            file.write(version.model_dump_json(indent=1).encode())

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:06}.json"
