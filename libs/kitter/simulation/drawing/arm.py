"""The looks of the arm and its gripper, which follow the capsules that motion plans with."""

import numpy as np

from kitter.robot.kinematics import Kinematics
from kitter.robot.shape import FINGER_SIZE_M, Capsule, link_capsules
from kitter.simulation.drawing.meshes import Look, lathe, ring, slab

_TUBE = (0.80, 0.82, 0.85)
_JOINT = (0.52, 0.55, 0.60)
_CAP = (0.49, 0.71, 0.87)
_BLACK = (0.11, 0.11, 0.13)
_POINTS = 32


def link_looks(arm: Kinematics) -> list[Look]:
    """The base and the six links, each in its own frame. The last has the gripper without its fingers."""
    looks: list[Look] = [[] for _ in range(7)]
    for capsule in link_capsules(arm):
        looks[capsule.link] += _casing(capsule)
    return looks


def finger_look() -> Look:
    """Along the tool's axes, from the middle of its tip."""
    width_m, thickness_m, length_m = FINGER_SIZE_M
    return [
        (_TUBE, slab(width_m, thickness_m, -length_m, -0.025, 0.001)),
        (_BLACK, slab(width_m, thickness_m, -0.025, 0, 0.001)),
    ]


def _casing(capsule: Capsule) -> Look:
    span, radius = np.subtract(capsule.end_m, capsule.start_m), capsule.radius_m
    length = float(np.linalg.norm(span))
    match capsule.name:
        case "base":
            look = [(_JOINT, lathe((0.078, 0), (0.078, 0.01), (radius - 0.004, 0.022), points=_POINTS))]
            look += _drum(radius - 0.004, 0.02, length + 0.06, (1,))
        case "upper-arm" | "forearm":
            look = [(_TUBE, ring(radius - 0.003, 0, 0, length, _POINTS))]
            for near, far, seam in ((0, 0.085, 0.085), (length - 0.085, length, length - 0.089)):
                look.append((_JOINT, ring(radius, 0, near, far, _POINTS)))
                look.append((_BLACK, ring(radius - 0.001, 0, seam, seam + 0.004, _POINTS)))
        case "gripper":
            look = [(_TUBE, ring(radius - 0.005, 0, -0.012, 0.01, _POINTS))]
            look += [(_BLACK, ring(radius - 0.001, 0, 0.01, length, _POINTS))]
            look += [(_CAP, ring(radius, 0, 0.02, 0.025, _POINTS))]
        case "palm":
            return [(_BLACK, slab(0.036, length + 0.036, -0.018, radius, 0.008).at(0, 0, capsule.start_m[2]))]
        case "left-finger" | "right-finger":
            return []
        case "shoulder":
            look = _drum(radius - 0.001, 0, length + 0.7 * radius, (1,))
        case "elbow":
            look = _drum(radius, -0.7 * radius, length + 0.045, (-1, 1))
        case "wrist-1":
            look = _drum(radius, -0.65 * radius, length, (-1,))
        case "wrist-2":
            look = _drum(radius + 0.001, -0.65 * radius, length, (-1,))
        case _:
            look = _drum(radius + 0.002, -0.65 * radius, length + 0.008, (-1,))
    return [(colour, mesh.along(span).at(*capsule.start_m)) for colour, mesh in look]


def _drum(radius: float, bottom: float, top: float, capped_ends: tuple[int, ...]) -> Look:
    """A joint's housing, with the seam at which it turns."""
    middle = (bottom + top) / 2
    cap = lathe(*((radius * r, radius * z) for r, z in ((1, 0), (0.97, 0.16), (0.84, 0.3), (0, 0.36))), points=_POINTS)
    return [
        (_JOINT, ring(radius, 0, bottom, top, _POINTS)),
        (_BLACK, ring(radius + 0.0004, 0, middle - 0.002, middle + 0.002, _POINTS)),
        *((_CAP, cap.along((0, 0, end)).at(0, 0, top if end > 0 else bottom)) for end in capped_ends),
    ]
