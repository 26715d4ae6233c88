"""Go through a task against the cell's collision model, with no robot and no camera."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kitter.cell.file import Cell
from kitter.errors import BadInput
from kitter.robot.actions import Choreography
from kitter.robot.admission import Errand, Visit, admit
from kitter.robot.collision import Load
from kitter.robot.faults import MoveFailed
from kitter.robot.kinematics import Array
from kitter.robot.planning import Planner, travel_height_m
from kitter.robot.recorded import Recorded
from kitter.robot.spots import Spot
from kitter.v1.transfer_pb2 import Task


def rehearse(
    planner: Planner, task: Task, source: str, target: str, recorded: Mapping[str, Recorded] | None = None
) -> float:
    """From home and at the middle of each place. Returns the arm's time [s], or raises `MoveFailed` with the reason."""
    places = [planner.cell.places[name] for name in (source, target) if name in planner.cell.places]
    errand = Errand(next((place.part for place in places if place.part), ""), source, target, task)
    visits = admit(errand, planner.cell, recorded or {})
    return walk_through(planner, errand, visits, [visit.site.middle for visit in visits], planner.home_rad, Load())


def walk_through(
    planner: Planner, errand: Errand, visits: Sequence[Visit], spots: Sequence[Spot], joints_rad: Array, load: Load
) -> float:
    """Every motion is taken to go its whole way. Returns their time [s]."""
    choreography, seconds = Choreography(planner, errand), 0.0
    for visit, spot in zip(visits, spots, strict=True):
        for number, action in enumerate(visit.actions, start=visit.first_number):
            load = choreography.load_in(action, load, planner.arm.tool_pose(joints_rad)[2, 3] - visit.site.z_m)
            try:
                segments = choreography.segments(action, spot, visit.site.z_m, joints_rad, load)
            except MoveFailed as failure:
                raise MoveFailed(failure.fault, f"Action {number}, at {visit.site.name}: {failure}") from None
            seconds += sum(segment.seconds for segment in segments)
            joints_rad = segments[-1].path_rad[-1] if segments else joints_rad
    return seconds


def surveyed_planner(cell: Cell, path: Path | None) -> Planner:
    """Raises `BadInput`, naming `path`, unless the whole arm can go from home down into every bin and slot."""
    try:
        _survey(planner := Planner(cell))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error
    return planner


def reach_problems(cell: Cell) -> list[str]:
    """The same, for a layout that is in no file."""
    try:
        if cell.has_robot:
            _survey(Planner(cell))
    except BadInput as error:
        return [str(error)]
    return []


def _survey(planner: Planner) -> None:
    robot, closed = planner.cell.robot, Load(opening_m=0.0)
    for name, place in (planner.cell.places_of("bin") | planner.cell.places_of("slot")).items():
        x_m, y_m, z_m = place.centre_m
        try:
            above_rad = planner.above(x_m, y_m, z_m + travel_height_m(closed), 0.0)
            planner.travel(planner.home_rad, above_rad, closed, 1.0)
            planner.straight(above_rad, place.centre_m, closed, robot.tool_speed_m_s, robot.max_force_n)
        except MoveFailed as failure:
            raise BadInput(f"the arm cannot serve {name}. {failure}") from None
