"""The poses that people have shown the arm, by name, in a file."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from kitter.cell.robot import Joints
from kitter.files.documents import Document, YamlFile, to_yaml
from kitter.files.text import replacing

MOST_PLACES = 1000


class Recorded(Document):
    joints_rad: Joints
    opening_m: float


class _File(Document):
    format: Annotated[int, Field(ge=1, le=1)]
    places: dict[str, Recorded]


def read_recorded(path: Path) -> dict[str, Recorded]:
    return YamlFile(path).as_model(_File).places if path.exists() else {}


def write_recorded(path: Path, places: dict[str, Recorded]) -> None:
    with replacing(path) as file:
        file.write(to_yaml(_File(format=1, places=places)).encode())
