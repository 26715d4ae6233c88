"""The cell file as a whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from kitter.cell.camera import Camera
from kitter.cell.layout import layout_faults
from kitter.cell.places import Box, Place
from kitter.cell.robot import NO_ROBOT, Robot
from kitter.errors import BadInput, unknown_name
from kitter.files.documents import Document, Keys, Malformed, YamlFile


class Cell(Document):
    format: Annotated[int, Field(ge=1, le=1)]
    simulated: bool = False
    """Whether the devices are those of `kitter devices`, so that the records are a simulated cell's."""
    robot: Robot = NO_ROBOT
    cameras: dict[str, Camera]
    places: dict[str, Place]
    operator_zone: Box | None = None
    """No part of the arm ever enters it. A cell with a robot has one."""
    obstacles: dict[str, Box] = Field(default_factory=dict)
    frame_max_age_s: PositiveFloat = 0.3
    """An older frame says nothing about hands."""

    @model_validator(mode="after")
    def _places_are_complete(self) -> Self:
        for name, place in self.places.items():
            if place.camera not in self.cameras:
                raise ValueError(f"place {name!r} has an {unknown_name('camera', place.camera, self.cameras)}")
        if not self.places_of("slot"):
            raise ValueError("the tray needs at least one place of the kind 'slot'")
        parts = [place.part for place in self.places_of("bin").values()]
        if shared := [part for part in parts if parts.count(part) > 1]:
            raise ValueError(f"the part {shared[0]!r} has more than one bin")
        if self.has_robot and self.operator_zone is None:
            raise ValueError("the key 'operator_zone' is missing")
        return self

    @property
    def has_robot(self) -> bool:
        return self.robot != NO_ROBOT

    def places_of(self, kind: Literal["bin", "slot", "fixture"]) -> dict[str, Place]:
        return {name: place for name, place in self.places.items() if place.kind == kind}

    def faults(self) -> Iterator[tuple[Keys, str]]:
        """What keeps the robot from serving its places, as far as that shows without planning a path."""
        if self.has_robot and self.operator_zone:
            served = self.places_of("bin") | self.places_of("slot")
            yield from layout_faults(self.robot, served, self.operator_zone, self.obstacles)


def read_cell(path: Path) -> Cell:
    file = YamlFile(path)
    cell = file.as_model(Cell)
    if calibration := cell.robot.calibration:
        robot = cell.robot.model_copy(update={"calibration": (path.parent / calibration.expanduser()).absolute()})
        cell = cell.model_copy(update={"robot": robot})
    if located := [(file.line_of(keys), cause) for keys, cause in cell.faults()]:
        raise Malformed(path, located)
    return cell


def require_commissioned(cell: Cell, path: Path | None) -> None:
    """What a cell file must say before a real arm moves."""
    if not cell.has_robot:
        raise BadInput(f"{path}: the key 'robot' is missing; without one, run `kitter up --no-robot`")
    if missing := [key for key in ("serial", "risk_assessment") if getattr(cell.robot, key) is None]:
        raise BadInput(
            f"{path}: robot: a real cell needs {' and '.join(map(repr, missing))}; see docs/commissioning.md"
        )
