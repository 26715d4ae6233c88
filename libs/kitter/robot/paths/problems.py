"""Planning problems in a file, one JSON object a line, and their answers."""

import time
from collections.abc import Sequence
from itertools import pairwise
from math import hypot
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from scipy.spatial.transform import Rotation

from kitter.errors import BadInput
from kitter.files.text import read_text
from kitter.robot.kinematics import Array
from kitter.robot.paths.model import CollisionModel, Obstacle, fine_line
from kitter.robot.paths.search import way_round
from kitter.robot.paths.urdf import Arm

_SIZES = {"box": 3, "cylinder": 2, "sphere": 1}
_LIMIT_PLAY_RAD = 1e-5
"""Files round pi."""

Metres = Annotated[float, Field(ge=-1e4, le=1e4)]


class Solid(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    shape: Literal["box", "cylinder", "sphere"]
    size: list[Annotated[float, Field(gt=0, le=1e4)]]
    position: tuple[Metres, Metres, Metres]
    quaternion_xyzw: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    name: str = ""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.size) != _SIZES[self.shape]:
            raise ValueError(f"the size of a {self.shape} is {_SIZES[self.shape]} long, not {len(self.size)}")
        if abs((length := hypot(*self.quaternion_xyzw)) - 1) > 0.01:
            raise ValueError(f"a rotation's quaternion has length 1, not {length:.3g}")
        return self


class Problem(BaseModel):
    """Other keys, such as a name, are passed over."""

    model_config = ConfigDict(allow_inf_nan=False)

    start: list[float]
    goal: list[float]
    obstacles: Annotated[list[Solid], Field(max_length=10_000)]


class Answer(NamedTuple):
    path_rad: Array | None
    """Waypoints that lines in joint space join."""
    reason: str
    """Why there is no path."""
    seconds: float


def read_problems(path: Path, joints: int) -> list[Problem]:
    problems = []
    for number, line in enumerate(read_text(path, max_mb=200).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            problem = Problem.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
            place = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in fault["loc"])[1:]
            cause = fault["msg"].removeprefix("Value error, ")
            raise BadInput(f"{path}:{number}: {place}{': ' * bool(place)}{cause}") from error
        for name, end in (("start", problem.start), ("goal", problem.goal)):
            if len(end) != joints:
                raise BadInput(f"{path}:{number}: {name} has {len(end)} angles, and the robot has {joints} joints")
        problems.append(problem)
    if not problems:
        raise BadInput(f"{path}: holds no problem")
    return problems


class Solver:
    def __init__(self, arm: Arm, margin_m: float, seconds: float) -> None:
        self._arm = arm
        self._margin_m = margin_m
        self._seconds = seconds
        nothing = CollisionModel(arm.chain, [], margin_m)  # Loads the compiled code, which is no problem's time.
        nothing.free([arm.low_rad])
        nothing.free_line(np.array([arm.low_rad, arm.low_rad]))

    def solve(self, problem: Problem) -> Answer:
        """Its time covers building the collision model, the search, shortening and the final check."""
        started_s = time.perf_counter()
        found = self._path(problem)
        seconds = time.perf_counter() - started_s
        return Answer(None, found, seconds) if isinstance(found, str) else Answer(found, "", seconds)

    def _path(self, problem: Problem) -> Array | str:
        model = CollisionModel(self._arm.chain, _obstacles(problem.obstacles), self._margin_m)
        ends_rad = np.array([problem.start, problem.goal])
        low_rad, high_rad = self._arm.low_rad, self._arm.high_rad
        for name, end_rad, free in zip(("start", "goal"), ends_rad, model.free(ends_rad), strict=True):
            if ((end_rad < low_rad - _LIMIT_PLAY_RAD) | (end_rad > high_rad + _LIMIT_PLAY_RAD)).any():
                return f"the {name} is beyond a joint's limit"
            if not free:
                return f"the {name} is in collision{' or within the margin' * (self._margin_m > 0)}"
        path_rad: Array | None = ends_rad
        if not model.free_line(ends_rad):
            weights = np.diag(self._arm.chain.weights_m)
            path_rad = way_round(model, ends_rad, weights, np.array([low_rad, high_rad]) @ weights, self._seconds)
        if path_rad is None:
            return f"no path was found in {self._seconds:g} s"
        if not all(model.free(fine_line(*leg)).all() for leg in pairwise(path_rad)):
            return "the path that was found failed the final check"
        return path_rad


def _obstacles(solids: Sequence[Solid]) -> list[Obstacle]:
    if not solids:
        return []
    poses = np.tile(np.eye(4), (len(solids), 1, 1))
    poses[:, :3, :3] = Rotation.from_quat([solid.quaternion_xyzw for solid in solids]).as_matrix()
    poses[:, :3, 3] = [solid.position for solid in solids]
    return [Obstacle(solid.shape, solid.size, pose) for solid, pose in zip(solids, poses, strict=True)]
