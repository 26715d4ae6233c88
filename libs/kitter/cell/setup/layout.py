"""Take a layout out of a cell, and put another into it."""

from typing import Self

from pydantic import Field, ValidationError

from kitter.cell.camera import Optics
from kitter.cell.file import Cell
from kitter.cell.places import Box, Place
from kitter.cell.robot import Joints
from kitter.errors import BadInput
from kitter.files.documents import Document


class Layout(Document):
    """All else in a cell file is the integrator's, and no version holds it."""

    places: dict[str, Place]
    operator_zone: Box | None = None
    obstacles: dict[str, Box] = Field(default_factory=dict)
    home_rad: Joints | None = None
    """None in a cell that has never had a robot."""
    cameras: dict[str, Optics]

    @classmethod
    def of(cls, cell: Cell, home_rad: Joints | None = None) -> Self:
        """`home_rad` is kept for a cell that runs without its robot."""
        return cls(
            places=cell.places,
            operator_zone=cell.operator_zone,
            obstacles=cell.obstacles,
            home_rad=cell.robot.home_rad if cell.has_robot else home_rad,
            cameras={name: camera.optics for name, camera in cell.cameras.items()},
        )

    def bins(self) -> dict[str, str]:
        """The part of each."""
        return {name: place.part for name, place in self.places.items() if place.part}


def with_layout(cell: Cell, layout: Layout) -> Cell:
    """Raises `BadInput`, one fault a line, for whatever a cell file would be refused for.

    Which cameras there are is the cell file's word: one that the layout lacks stays as it is.
    """
    fields = cell.model_dump() | layout.model_dump(include={"places", "operator_zone", "obstacles"})
    if cell.has_robot and layout.home_rad:
        fields["robot"]["home_rad"] = layout.home_rad
    for name in cell.cameras.keys() & layout.cameras.keys():
        if (size_px := layout.cameras[name].size_px) != cell.cameras[name].size_px:
            raise BadInput(
                f"the camera {name!r} was calibrated for frames of {size_px[0]} by {size_px[1]} pixels, "
                "and the cell file gives another size"
            )
        fields["cameras"][name] |= layout.cameras[name].model_dump()
    try:
        changed = Cell.model_validate(fields)
    except ValidationError as error:
        raise refusal(error) from error
    if faults := [cause for _, cause in changed.faults()]:
        raise BadInput("\n".join(faults))
    return changed


def refusal(error: ValidationError) -> BadInput:
    """Each fault under the name of its place or box."""
    lines = []
    for fault in error.errors():
        keys = [key for key in fault["loc"] if isinstance(key, str)]
        about = keys[1:] if keys[:1] in (["places"], ["obstacles"], ["cameras"]) else keys
        lines.append(": ".join([*about, fault["msg"].removeprefix("Value error, ").removeprefix("Input ")]))
    return BadInput("\n".join(dict.fromkeys(lines)))
