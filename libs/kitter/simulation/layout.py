"""Where things are in the simulated cell. The bench is the plane z = 0, and x runs from the robot to the operator."""

import math
from collections.abc import Sequence

import numpy as np

from kitter.cell.camera import Camera, Transform
from kitter.cell.file import Cell
from kitter.cell.places import Box, Cup, Place
from kitter.cell.robot import Robot
from kitter.errors import BadInput
from kitter.example import all_parts
from kitter.recipes.model import Recipe
from kitter.simulation import fixture
from kitter.simulation.items import CUP_SIZE_M, EMPTY_CUP_KG, FASTENERS, Shape, shape_of, shapes_of

CAMERA = "overhead"
CAMERA_PORT = 8080
FIXTURE = "fixture"
BENCH = Box(centre_m=(0.48, 0.0, -0.025), size_m=(1.36, 1.36, 0.05))

_CAMERA_M = (0.67, 0.0, 1.6)
_CAMERA_BY_TAPE_M = (0.65, 0.02, 1.55)
_HOME_RAD = (1.9327, -2.0876, 2.1293, -1.6125, -1.5708, 3.5035)
"""The tool points down, 0.2 m above the bench, behind the bins."""
_BIN_SIZE_M = (0.19, 0.134)
_SLOT_SIZE_M = (0.12, 0.12)
_BIN_CENTRES_M = [(x_m, side * 0.142 * (rank + 0.5)) for rank in range(4) for x_m in (0.335, 0.535) for side in (-1, 1)]
"""The nearest to the tray come first."""
_WIDEST_GRIP_M, _TALLEST_GRIP_M, _LONGEST_IN_A_BIN_M = 0.07, 0.06, 0.09
_NARROWEST_M = 0.008
_LARGEST_M = (0.22, 0.22, 0.10)


def simulated_cell(recipes: Sequence[Recipe], host: str, clock_rate: float) -> Cell:
    """A cell that can build each of the complete `recipes`, with its devices at `host`."""
    for recipe in recipes:
        _check(recipe)
    shapes = shapes_of(recipes)
    by_robot = {name for recipe in recipes for name, part in recipe.parts.items() if part.supply == "robot"}
    supplied = [shapes[name] for name in all_parts() | shapes if name in by_robot]
    if len(supplied) > len(_BIN_CENTRES_M):
        raise BadInput(
            f"the robot is to bring {len(supplied)} kinds of part, and the simulator has {len(_BIN_CENTRES_M)} bins; "
            "give the others `supply: operator`"
        )
    places = {
        f"bin-{shape.part}": Place(
            kind="bin",
            centre_m=(*centre_m, 0),
            size_m=_BIN_SIZE_M,
            camera=CAMERA,
            part=shape.part,
            cup=_cup(shape, recipes),
        )
        for shape, centre_m in zip(supplied, _BIN_CENTRES_M, strict=False)
    }
    for number, y_m in enumerate((-0.16, 0.0, 0.16), start=1):
        places[f"slot-{number}"] = Place(kind="slot", centre_m=(0.715, y_m, 0), size_m=_SLOT_SIZE_M, camera=CAMERA)
    board_m = (fixture.DEPTH_M, round(max(0.3, *map(fixture.board_width_m, recipes)), 3))
    places[FIXTURE] = Place(kind="fixture", centre_m=(fixture.CENTRE_X_M, 0, 0), size_m=board_m, camera=CAMERA)
    period_s = min(1.0, clock_rate / 4)  # Four frames a second in real time, and never under one a cell second.
    camera = Camera(
        source=f"http://{host}:{CAMERA_PORT}/{CAMERA}.mjpg",
        size_px=(1152, 896),
        focal_px=(1600, 1600),
        centre_px=(575.5, 447.5),
        frame_rate_hz=1 / period_s,
        latency_s=0,
        base_tform_camera=Transform(translation_m=_CAMERA_M, quaternion_xyzw=(math.sqrt(0.5), math.sqrt(0.5), 0, 0)),
    )
    return Cell(
        format=1,
        robot=Robot(model="ur5", address=host, home_rad=_HOME_RAD, tool_length_m=0.16, tool_speed_m_s=0.5),
        cameras={CAMERA: camera},
        places=places,
        operator_zone=Box(centre_m=(1.35, 0, 0.5), size_m=(1.0, 2.0, 2.0)),
        obstacles={"bench": BENCH},
        frame_max_age_s=5 * period_s,
    )


def as_delivered(cell: Cell) -> Cell:
    """What an integrator would write of it on the first day: the robot, one slot, and the camera by a tape measure."""
    camera, (slot, place) = cell.cameras[CAMERA], next(iter(cell.places_of("slot").items()))
    pose = camera.base_tform_camera.model_copy(update={"translation_m": _CAMERA_BY_TAPE_M})
    rough = camera.model_copy(update={"focal_px": (1500.0, 1500.0), "base_tform_camera": pose})
    return cell.model_copy(update={"simulated": True, "cameras": {CAMERA: rough}, "places": {slot: place}})


def _check(recipe: Recipe) -> None:
    for name, part in recipe.parts.items():
        shape = shape_of(name, part)
        size_mm = " by ".join(f"{1000 * side_m:g}" for side_m in shape.size_m)
        what, (length_m, width_m, height_m) = f"{recipe.product!r}: {name!r}, of {size_mm} mm,", shape.size_m
        if min(length_m, width_m) < _NARROWEST_M:
            raise BadInput(f"{what} is too few pixels across; the simulator's camera needs {1000 * _NARROWEST_M:g} mm")
        if np.greater(shape.size_m, _LARGEST_M).any():
            raise BadInput(f"{what} is too large for the simulator's bench; give it a smaller `size_mm`")
        if part.supply == "robot" and width_m > _WIDEST_GRIP_M:
            raise BadInput(f"{what} is too wide for the gripper; give it `supply: operator`")
        if part.supply == "robot" and (length_m > _LONGEST_IN_A_BIN_M or height_m > _TALLEST_GRIP_M):
            raise BadInput(f"{what} is too long or too tall for a bin; give it `supply: operator`")
    for step in recipe.steps:
        if step.parts is None:
            raise BadInput(f"{recipe.product!r}: the simulated operator must know the `parts` of the step {step.id!r}")


def _cup(shape: Shape, recipes: Sequence[Recipe]) -> Cup | None:
    """A user's part comes in cups if it fits one, and is too flat to grip or is used by the handful."""
    count = max([1, *((step.parts or {}).get(shape.part, 0) for recipe in recipes for step in recipe.steps)])
    length_m, width_m, height_m = shape.size_m
    fits = math.hypot(length_m / 2, width_m) < CUP_SIZE_M[0] / 2 and height_m < CUP_SIZE_M[2] / 2
    if not (fits and (count >= 4 or height_m < 0.005) if shape.own else shape.part in FASTENERS):
        return None
    return Cup(parts=count, size_m=CUP_SIZE_M, mass_kg=round(EMPTY_CUP_KG + count * shape.form.mass_kg, 3))
