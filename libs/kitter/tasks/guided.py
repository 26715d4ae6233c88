"""Read the poses that a person has guided the arm through into a template's actions."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from scipy.spatial.transform import Rotation

from kitter.cell.file import Cell
from kitter.errors import BadInput
from kitter.tasks.drafting import OVERTRAVEL_MM, TRAVEL_MM, usual_grip_n
from kitter.tasks.templates import KnownObject
from kitter.v1.motion_pb2 import RecordedPlace

_STILL_MM, _STILL_DEG = 4.0, 10.0
"""A hand does not hold the arm stiller than this."""
_GRIP_PLAY_MM = 3.0
_CONTACT_N = 20.0


class _Pose(NamedTuple):
    place: str
    xy_mm: complex
    height_mm: float
    yaw_rad: float
    opening_mm: float


def guided_actions(recorded: Sequence[RecordedPlace], cell: Cell, thing: KnownObject) -> list[dict[str, Any]]:
    """The first pose's place is the source. The fingers hold the object when they are as far apart as it is wide."""
    poses = [_located(each, cell) for each in recorded]
    places = list(dict.fromkeys(pose.place for pose in poses))
    if len(poses) < 2 or len(places) > 2:
        raise BadInput(f"a task takes two poses or more, over one place or two; these are over {', '.join(places)}")
    _, width_mm, top_mm = thing.size_mm
    actions: list[dict[str, Any]] = []
    last, holds = None, False

    def add(do: str, pose: _Pose, **parameters: Any) -> None:
        actions.append({"do": do, "at": "source" if pose.place == places[0] else "target", **parameters})

    for pose in poses:
        if last is None or last.place != pose.place:
            if last and last.height_mm < TRAVEL_MM - _STILL_MM:
                add("lift", last, height_mm=TRAVEL_MM)
            last = pose._replace(height_mm=max(pose.height_mm, TRAVEL_MM), opening_mm=(last or pose).opening_mm)
            add("move", pose, height_mm=last.height_mm)
        grips = abs(pose.opening_mm - width_mm) <= _GRIP_PLAY_MM and (holds or pose.height_mm < top_mm)
        shift_mm = (pose.xy_mm - last.xy_mm) * complex(math.cos(last.yaw_rad), -math.sin(last.yaw_rad))
        if pose.height_mm > last.height_mm + _STILL_MM:
            if holds and not grips:
                add("release", pose, opening_mm=pose.opening_mm)
                holds = False
            add("lift", pose, height_mm=pose.height_mm)
        elif pose.height_mm < last.height_mm - _STILL_MM:
            if holds:
                add("insert", pose, height_mm=pose.height_mm)
            elif not grips and pose.opening_mm < width_mm and abs(pose.height_mm - top_mm) <= _STILL_MM:
                add("press", pose, height_mm=max(top_mm - OVERTRAVEL_MM, 0), force_n=2 * _CONTACT_N)
            else:
                opening_mm = max(last.opening_mm, width_mm + 4 * _GRIP_PLAY_MM) if grips else pose.opening_mm
                add("surround", pose, height_mm=pose.height_mm, opening_mm=opening_mm)
        elif abs(shift_mm) > _STILL_MM and pose.height_mm < top_mm:
            offset_mm = round(shift_mm.real), round(shift_mm.imag), 0
            add("pull" if holds else "push", pose, offset_mm=offset_mm, force_n=_CONTACT_N)
        turn_deg = math.degrees(math.remainder(pose.yaw_rad - last.yaw_rad, math.tau))
        if holds and abs(turn_deg) > _STILL_DEG:
            add("rotate", pose, angle_deg=round(turn_deg))
        if grips != holds:
            fingers = {"force_n": usual_grip_n(thing)} if grips else {"opening_mm": pose.opening_mm}
            add("grasp" if grips else "release", pose, **fingers)
        last, holds = pose, grips
    if holds:
        raise BadInput(f"at the last pose, {recorded[-1].name!r}, the fingers still hold the object; record one more")
    if poses[-1].height_mm < TRAVEL_MM - _STILL_MM:
        add("lift", poses[-1], height_mm=TRAVEL_MM)
    return actions


def _located(recorded: RecordedPlace, cell: Cell) -> _Pose:
    x_m, y_m, z_m = recorded.base_tform_tool.translation_m
    name = next((name for name, place in cell.places.items() if place.contains(x_m, y_m)), None)
    if name is None:
        raise BadInput(f"the pose {recorded.name!r} is over no place of the cell file")
    along_x, along_y, _ = Rotation.from_quat(recorded.base_tform_tool.quaternion_xyzw).apply((1, 0, 0))
    height_mm = max(round(1000 * (z_m - cell.places[name].centre_m[2])), 0)
    return _Pose(
        name, 1000 * complex(x_m, y_m), height_mm, math.atan2(along_y, along_x), round(1000 * recorded.opening_m)
    )
