"""Copy a template for another object: its grip, force and approach follow that object's size, mass and fragility."""

import math

from kitter.errors import NotFound
from kitter.robot.shape import FORCE_N, STROKE_M
from kitter.tasks.identity import task_id
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.recipe_pb2 import Part

FINGER_REACH_M = 0.05
FINGER_ROOM_M = 0.006
CLEARANCE_M = 0.03
"""Between the fingertips and the top of the object, as they travel to it or leave it."""
GENTLE_SPEED_SHARE = 0.6
_NEWTONS_A_KG = 50.0
"""Holds four times the weight between two fingers, at a friction of 0.4."""


def workpiece_of(part: Part) -> pb.Workpiece:
    """A line of a recipe's bill."""
    return pb.Workpiece(
        name=part.id,
        size_m=[length_mm / 1000 for length_mm in part.size_mm],
        mass_kg=part.mass_g / 1000 or None,
        fragile=part.fragile,
        properties={name: value for name, value in (("shape", part.shape), ("grip", part.grip)) if value},
    )


def adapted(template: pb.Task, workpiece: pb.Workpiece) -> pb.Task:
    """What `workpiece` leaves out is taken to be as the template's object has it."""
    task, known = pb.Task(), template.workpiece
    task.CopyFrom(template)
    task.ClearField("standing")
    new = task.workpiece
    new.CopyFrom(workpiece)
    new.size_m[:], new.mass_kg = workpiece.size_m or known.size_m, workpiece.mass_kg or known.mass_kg
    is_gripped = any(action.primitive == pb.PRIMITIVE_GRASP for action in task.actions)
    if is_gripped and new.size_m[1] + FINGER_ROOM_M > STROKE_M:
        raise NotFound(f"{new.name!r} is {new.size_m[1] * 1000:.0f} mm wide, too wide for the gripper")
    if is_gripped and least_grip_n(new.mass_kg) > FORCE_N[1]:
        raise NotFound(f"{new.name!r} weighs {new.mass_kg:g} kg, too much for the gripper")
    holds = False
    for action in task.actions:
        rise_m = _rise_m(action, known, new, holds=holds)
        action.height_m += rise_m
        if action.primitive == pb.PRIMITIVE_PRESS and template.seated_height_m:
            task.seated_height_m = template.seated_height_m + rise_m
        _adapt_fingers(action, known, new, holds=holds)
        if new.fragile and not known.fragile and action.primitive == pb.PRIMITIVE_INSERT:
            action.speed_share = min(action.speed_share, GENTLE_SPEED_SHARE)
        holds = action.primitive == pb.PRIMITIVE_GRASP or (holds and action.primitive != pb.PRIMITIVE_RELEASE)
    task.id = task_id(task)
    return task


def least_grip_n(mass_kg: float) -> float:
    return max(_NEWTONS_A_KG * mass_kg, FORCE_N[0])


def _rise_m(action: pb.Action, known: pb.Workpiece, new: pb.Workpiece, *, holds: bool) -> float:
    was_m, height_m = known.size_m[2], new.size_m[2]
    match action.primitive:
        case pb.PRIMITIVE_MOVE | pb.PRIMITIVE_LIFT:
            return max(0.0, height_m + min(CLEARANCE_M, action.height_m - was_m) - action.height_m)
        case pb.PRIMITIVE_PRESS if not holds:  # The fingertips stand on its top.
            return max(height_m - was_m, -action.height_m)
        case pb.PRIMITIVE_SURROUND | pb.PRIMITIVE_INSERT | pb.PRIMITIVE_PRESS:
            # The palm must not meet the top of a tall object, nor the fingers close above a short one.
            overhang_m = max(height_m - FINGER_REACH_M, 0.0) - max(was_m - FINGER_REACH_M, 0.0)
            return max(overhang_m, -action.height_m)
    return 0.0


def _adapt_fingers(action: pb.Action, known: pb.Workpiece, new: pb.Workpiece, *, holds: bool) -> None:
    was_m, width_m = known.size_m[1], new.size_m[1]
    if action.opening_m > was_m:  # They keep their clearance on each side.
        action.opening_m = min(STROKE_M, action.opening_m + (width_m - was_m))
    else:  # They stay over the same part of its top.
        action.opening_m = min(STROKE_M, action.opening_m * (width_m / was_m))
    if action.primitive == pb.PRIMITIVE_MOVE and not holds:  # They come down as far beside it as before.
        for axis, offset_m in enumerate(action.offset_m[:2]):
            if abs(offset_m) > known.size_m[axis] / 2:
                action.offset_m[axis] += math.copysign(1, offset_m) * (new.size_m[axis] - known.size_m[axis]) / 2
    if action.primitive == pb.PRIMITIVE_GRASP:
        force_n = action.force_n * (new.mass_kg / known.mass_kg)
        if new.fragile:  # No harder than a fragile thing is known to bear, unless its weight needs that.
            force_n = min(force_n, action.force_n) if known.fragile else 0
        action.force_n = min(max(force_n, least_grip_n(new.mass_kg)), FORCE_N[1])
