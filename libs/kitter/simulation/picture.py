"""Draw the simulated cell in the middle of a unit: `python -m kitter.simulation.picture OUT.png`."""

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import typer
from scipy.spatial.transform import Rotation

from kitter.cell.camera import Transform
from kitter.cell.file import Cell
from kitter.example import gearbox
from kitter.files.text import replacing
from kitter.robot.kinematics import pointing_down
from kitter.simulation import fixture
from kitter.simulation.drawing.studio import Image, Light, Studio
from kitter.simulation.items import Item, Shape, level_pose
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.snapshot import Person, Snapshot
from kitter.simulation.world import World

SIZE_PX = (1600, 900)
_OVERSAMPLING = 2
_EYE_M, _AIM_M = np.array([1.12, 1.55, 1.12]), np.array([0.60, 0.0, 0.16])
_FOCAL_PX = 2000
_BACKDROP = (238, 241, 245)
_LAMPS = 64
"""Averaging over lamps spread across the ceiling gives soft shadows."""


def picture() -> Image:
    """RGB."""
    cell = simulated_cell([gearbox()], "localhost", clock_rate=1)
    forward = _AIM_M - _EYE_M
    turn = Rotation.align_vectors([forward, (0, 0, -1)], [(0, 0, 1), (0, 1, 0)], weights=[np.inf, 1])[0]
    view = {
        "size_px": tuple(_OVERSAMPLING * pixels for pixels in SIZE_PX),
        "focal_px": (_OVERSAMPLING * _FOCAL_PX,) * 2,
        "base_tform_camera": Transform(translation_m=tuple(_EYE_M), quaternion_xyzw=tuple(turn.as_quat())),
    }
    moment = _moment(cell)
    with closing(Studio(cell, cell.cameras[CAMERA].model_copy(update=view), shadows=True)) as studio:
        exposures = []
        empty = ~studio.draw(moment, Light()).any(axis=2)
        for lamp in range(_LAMPS):
            spread = 0.36 * np.sqrt(lamp / _LAMPS) * np.exp(2.4j * lamp)  # A sunflower's pattern.
            drawn = studio.draw(moment, Light(1.25, (spread.real - 0.1, spread.imag - 0.25, -1)))
            drawn[empty] = _BACKDROP
            exposures.append(cv2.resize(drawn, SIZE_PX, interpolation=cv2.INTER_AREA))
    return np.asarray(np.mean(exposures, axis=0), dtype=np.uint8)


def _moment(cell: Cell) -> Snapshot:
    """The robot brings the cover while the operator fits the gear."""
    seats = fixture.seats(gearbox())
    installed = [
        item for part in ("housing", "ball-bearing", "input-shaft", "output-shaft", "stud") for item in seats[part]
    ]
    first, second, third = (slot.centre_m[:2] for slot in cell.places_of("slot").values())
    tray = [Item(Shape("gasket"), level_pose(*third)), Item(Shape("washer", cup=True), level_pose(*second))]
    tool = (first[0], first[1], 0.07, 1.9)
    joints_rad = cell.robot.kinematics.nearest(pointing_down(*tool), cell.robot.home_rad)
    assert joints_rad is not None
    in_bins = World(cell, seed=0, time_s=0, placed=lambda _: None).snapshot(Person()).items
    x_m, y_m, _ = seats["spur-gear"][0].base_tform_item[:3, 3]
    return Snapshot(
        joints_rad=joints_rad.tolist(),
        opening_m=Shape("cover").size_m[1],
        items=[*in_bins, *installed, *tray, Item(Shape("cover"), level_pose(*tool))],
        person=Person((x_m, y_m, 0.05), stance_y_m=-0.42, holding=Shape("spur-gear")),
    )


def main(out: Path) -> None:
    with replacing(out) as file:
        file.write(cv2.imencode(".png", cv2.cvtColor(picture(), cv2.COLOR_RGB2BGR))[1].tobytes())


if __name__ == "__main__":
    typer.run(main)
