"""Decide whether a task is one that the robot can be asked to perform."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import hypot, pi

from kitter.cell.file import Cell
from kitter.cell.robot import Robot
from kitter.robot.faults import MoveFailed
from kitter.robot.recorded import Recorded
from kitter.robot.shape import STROKE_M
from kitter.robot.sites import Site, site_named
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.moves_pb2 import FAULT_BAD_REQUEST

_LARGEST_M = 0.5
_HIGHEST_RELEASE_M = 0.02
_MOST_ACTIONS = 100
_MOST_CYCLES = 50
_TO_A_HEIGHT = (pb.PRIMITIVE_MOVE, pb.PRIMITIVE_SURROUND, pb.PRIMITIVE_LIFT, pb.PRIMITIVE_INSERT, pb.PRIMITIVE_PRESS)
_FINGERS = (pb.PRIMITIVE_GRASP, pb.PRIMITIVE_RELEASE)


@dataclass(frozen=True)
class Errand:
    """A task on one part, between named places."""

    part: str
    source: str
    target: str
    task: pb.Task
    speed_share: float = 1.0


@dataclass(frozen=True)
class Visit:
    """The actions of one stay at one site."""

    site: Site
    actions: tuple[pb.Action, ...]
    first_number: int = 0
    """That of its first action in the task, from 1; 0 if they are not the task's."""

    @property
    def puts_down(self) -> bool:
        """Whether the arm comes with the part, and leaves it here."""
        fingers = [action.primitive for action in self.actions if action.primitive in _FINGERS]
        return fingers[:1] == [pb.PRIMITIVE_RELEASE]

    def first(self, primitive: pb.Primitive.ValueType) -> pb.Action | None:
        return next((action for action in self.actions if action.primitive == primitive), None)


def admit(errand: Errand, cell: Cell, recorded: Mapping[str, Recorded]) -> list[Visit]:
    """Its visits in order. Raises `MoveFailed` if it cannot be used."""
    _refuse(_task_problems(errand.task, cell.robot))
    names = {pb.SITE_SOURCE: errand.source, pb.SITE_TARGET: errand.target}
    visits, number = [], 1
    for site, actions in groupby(errand.task.actions, key=lambda action: action.site):
        visits.append(Visit(site_named(names[site], cell, recorded), tuple(actions), number))
        number += len(visits[-1].actions)
    _refuse(_errand_problems(errand, visits))
    return visits


def _refuse(problems: Iterator[str]) -> None:
    if problem := next(problems, None):
        raise MoveFailed(FAULT_BAD_REQUEST, f"The request cannot be used: {problem}.")


def _errand_problems(errand: Errand, visits: list[Visit]) -> Iterator[str]:
    if not 0 < errand.speed_share <= 1:
        yield "its share of the speed must be above 0 and at most 1"
    if len(visits) > 1 and errand.source == errand.target:
        yield "its source is its target"
    for site in (visit.site for visit in visits):
        if site.place and site.place.part not in (None, errand.part):
            yield f"{site.watched} is for {site.place.part!r}, not for {errand.part!r}"


def _task_problems(task: pb.Task, robot: Robot) -> Iterator[str]:
    size_m = task.workpiece.size_m
    if len(size_m) != 3 or not all(0 < length_m < _LARGEST_M for length_m in size_m):
        yield f"its object needs a length, a width and a height, each under {_LARGEST_M} m"
    if not 0 <= task.workpiece.mass_kg <= robot.payload_kg:
        yield f"its object weighs {task.workpiece.mass_kg:g} kg, and the robot's payload_kg is {robot.payload_kg:g}"
    if not 0 < len(task.actions) <= _MOST_ACTIONS:
        yield f"it needs from 1 to {_MOST_ACTIONS} actions"
    for number, action in enumerate(task.actions, start=1):
        yield from (f"action {number} {problem}" for problem in _value_problems(action, robot))
    yield from _order_problems(task)


def _value_problems(action: pb.Action, robot: Robot) -> Iterator[str]:
    """Each test is of the range that is allowed, so that NaN fails it."""
    primitive = action.primitive
    if not primitive or primitive not in pb.Primitive.values() or action.site not in (pb.SITE_SOURCE, pb.SITE_TARGET):
        yield "needs a primitive and a site"
    if primitive in (pb.PRIMITIVE_GRASP, pb.PRIMITIVE_PRESS) and not 0 < action.force_n < float("inf"):
        yield "needs a force"
    if not 0 <= action.opening_m <= STROKE_M:
        yield f"must open to at most {STROKE_M} m"
    if primitive in _FINGERS:
        return
    if not 0 <= action.force_n <= robot.max_force_n:
        yield f"needs a force of at most the robot's max_force_n, {robot.max_force_n:g}"
    if not 0 <= action.height_m < _LARGEST_M:
        yield f"needs a height from 0 to {_LARGEST_M} m"
    if not 0 < action.speed_share <= 1:
        yield "needs a share of the speed above 0 and at most 1"
    if len(action.offset_m) not in (0, 3) or not 0 <= hypot(*action.offset_m) < _LARGEST_M:
        yield f"needs an offset of three lengths, within {_LARGEST_M} m"
    if primitive in (pb.PRIMITIVE_PUSH, pb.PRIMITIVE_PULL) and not any(action.offset_m):
        yield "needs an offset"
    if primitive == pb.PRIMITIVE_PUSH and action.offset_m[2]:
        yield "pushes level, so its offset cannot go up or down"
    if not (abs(action.angle_rad) <= 2 * pi and 0 <= action.radius_m <= 0.1 and action.cycles <= _MOST_CYCLES):
        yield f"can turn once round, on a radius of 0.1 m and for {_MOST_CYCLES} cycles at most"


def _order_problems(task: pb.Task) -> Iterator[str]:
    before, height_m, opening_m, touching = pb.Action(), 0.0, 0.0, False
    grasped_at_m: float | None = None
    for number, action in enumerate(task.actions, start=1):
        primitive, holding = action.primitive, grasped_at_m is not None
        if action.site != before.site and primitive != pb.PRIMITIVE_MOVE:
            yield f"action {number} must be a move, as it is the first at its site"
        if primitive in (pb.PRIMITIVE_INSERT, pb.PRIMITIVE_PULL, pb.PRIMITIVE_RELEASE) and not holding:
            yield f"action {number} needs the object to have been grasped"
        if primitive == pb.PRIMITIVE_GRASP:
            if holding or before.primitive != pb.PRIMITIVE_SURROUND:
                yield f"action {number} must follow a surround with an empty gripper"
            if not opening_m > task.workpiece.size_m[1]:
                yield f"action {number - 1} must open wider than its object"
            grasped_at_m = height_m
        if primitive == pb.PRIMITIVE_RELEASE and grasped_at_m is not None:
            if not action.opening_m > task.workpiece.size_m[1]:
                yield f"action {number} must open wider than its object"
            if not (touching or 0 <= height_m - grasped_at_m <= _HIGHEST_RELEASE_M):
                yield f"it must let go as high as it grasps, or up to {_HIGHEST_RELEASE_M} m higher"
            grasped_at_m = None
        if primitive in _TO_A_HEIGHT:
            height_m = action.height_m
            touching = primitive == pb.PRIMITIVE_PRESS or (
                primitive == pb.PRIMITIVE_INSERT and action.force_n > 0 and height_m < (grasped_at_m or 0)
            )
        before, opening_m = action, action.opening_m
    if grasped_at_m is not None:
        yield "it must let go of its object before it ends"
