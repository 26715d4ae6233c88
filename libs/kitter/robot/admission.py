"""Decide whether a request is one that the robot may start on."""

from itertools import groupby

from kitter.cell.file import Cell
from kitter.errors import unknown_name
from kitter.robot.faults import MoveFailed
from kitter.robot.shape import STROKE_M
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.events_pb2 import Event, PartRequested
from kitter.v1.moves_pb2 import FAULT_BAD_REQUEST, FAULT_EXPIRED, FAULT_HELD, FAULT_STALE_EPOCH

_DELIVERY = [
    (pb.PRIMITIVE_MOVE, pb.SITE_SOURCE),
    (pb.PRIMITIVE_SURROUND, pb.SITE_SOURCE),
    (pb.PRIMITIVE_GRASP, pb.SITE_SOURCE),
    (pb.PRIMITIVE_LIFT, pb.SITE_SOURCE),
    (pb.PRIMITIVE_MOVE, pb.SITE_TARGET),
    (pb.PRIMITIVE_INSERT, pb.SITE_TARGET),
    (pb.PRIMITIVE_RELEASE, pb.SITE_TARGET),
    (pb.PRIMITIVE_LIFT, pb.SITE_TARGET),
]
"""An action may be given in several stages, such as a fast and then a slow way down."""
_LARGEST_M = 0.5
_HIGHEST_RELEASE_M = 0.02


def admit(event: Event, cell: Cell, epoch: str, now_s: float) -> None:
    """Raise `MoveFailed` unless the request may start now. `epoch` is empty while the robot is held."""
    request = event.part_requested
    if not epoch:
        raise MoveFailed(FAULT_HELD, "The robot is held.")
    if request.epoch != epoch:
        raise MoveFailed(FAULT_STALE_EPOCH, "The request was made before the robot was last resumed.")
    if not now_s - event.time_s < request.life_s:  # Negated so that NaN is refused as well.
        raise MoveFailed(FAULT_EXPIRED, f"The request was not started within {request.life_s:g} s.")
    if problem := _problem_with_places(request, cell) or _problem_with_task(request.task):
        raise MoveFailed(FAULT_BAD_REQUEST, f"The request cannot be used: {problem}.")


def _problem_with_places(request: PartRequested, cell: Cell) -> str | None:
    places = cell.places_of("bin") | cell.places_of("slot")
    for name in (request.source, request.target):
        if name not in places:
            return unknown_name("bin or slot", name, places)
        if places[name].part not in (None, request.part):
            return f"{name} is for {places[name].part!r}, not for {request.part!r}"
    return "its source is its target" if request.source == request.target else None


def _problem_with_task(task: pb.Task) -> str | None:
    size_m = task.workpiece.size_m
    if len(size_m) != 3 or not all(0 < length_m < _LARGEST_M for length_m in size_m):
        return f"its object needs a length, a width and a height, each under {_LARGEST_M} m"
    if [step for step, _ in groupby((action.primitive, action.site) for action in task.actions)] != _DELIVERY:
        return "its actions must be move, surround, grasp, lift at the source, then move, insert, release, lift"
    for number, action in enumerate(task.actions, start=1):
        if problem := _problem_with_action(action, width_m=size_m[1]):
            return f"action {number} {problem}"
    inserted = [action for action in task.actions if action.primitive == pb.PRIMITIVE_INSERT][-1]
    surrounded = [action for action in task.actions if action.primitive == pb.PRIMITIVE_SURROUND][-1]
    if not 0 <= inserted.height_m - surrounded.height_m <= _HIGHEST_RELEASE_M:
        return f"it must let go as high as it grasps, or up to {_HIGHEST_RELEASE_M} m higher"
    return None


def _problem_with_action(action: pb.Action, width_m: float) -> str | None:
    if action.primitive == pb.PRIMITIVE_GRASP:
        return None if 0 < action.force_n < float("inf") else "needs a force"
    if action.primitive in (pb.PRIMITIVE_SURROUND, pb.PRIMITIVE_RELEASE) and not width_m < action.opening_m <= STROKE_M:
        return f"must open wider than its object and to at most {STROKE_M} m"
    if action.primitive == pb.PRIMITIVE_RELEASE:
        return None
    if not 0 <= action.height_m < _LARGEST_M:
        return f"needs a height from 0 to {_LARGEST_M} m"
    return None if 0 < action.speed_share <= 1 else "needs a share of the speed above 0 and at most 1"
