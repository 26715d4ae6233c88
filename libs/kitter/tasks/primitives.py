"""The action primitives, with the five properties by which they are told apart."""

import math
from typing import NamedTuple

from kitter.v1 import transfer_pb2 as pb


class Properties(NamedTuple):
    """A primitive that can go either way has both values."""

    contact: tuple[str, ...]
    contact_duration: tuple[str, ...]
    force_direction: tuple[str, ...]
    trajectory: tuple[str, ...]
    periodicity: tuple[str, ...]


_NONE, _RIGID, _EITHER = ("none",), ("rigid",), ("rigid", "soft")
_LASTING, _INWARD, _OUTWARD = ("continuous",), ("inward",), ("outward",)
_LINE, _PLANE, _ONCE, _REPEATED = ("1d",), ("2d",), ("aperiodic",), ("periodic",)

PRIMITIVES = {
    "move": Properties(_NONE, (), (), ("3d",), _ONCE),
    "surround": Properties(_NONE, (), (), _PLANE, _REPEATED),
    "push": Properties(_EITHER, _LASTING, _INWARD, _LINE, _ONCE),
    "pull": Properties(_RIGID, _LASTING, _OUTWARD, _LINE, _ONCE),
    "lift": Properties(_RIGID, _LASTING, _OUTWARD, _LINE, _ONCE),
    "insert": Properties(_RIGID, _LASTING, _INWARD, _LINE, _ONCE),
    "press": Properties(_EITHER, ("continuous", "non-continuous"), _INWARD, _LINE, _ONCE),
    "rotate": Properties(_RIGID, _LASTING, ("tangential",), _PLANE, _REPEATED),
}
"""Grasp and release move only the fingers, and are not among them."""


def verb_of(action: pb.Action) -> str:
    return pb.Primitive.Name(action.primitive).removeprefix("PRIMITIVE_").lower()


def site_of(action: pb.Action) -> str:
    return pb.Site.Name(action.site).removeprefix("SITE_").lower()


def action_words(action: pb.Action) -> str:
    parameters = {
        f"height {1000 * action.height_m:.0f} mm": action.height_m,
        f"opening {1000 * action.opening_m:.0f} mm": action.opening_m,
        f"by ({', '.join(f'{1000 * each:.0f}' for each in action.offset_m)}) mm": action.offset_m,
        f"by {math.degrees(action.angle_rad):.0f} degrees": action.angle_rad,
        f"radius {1000 * action.radius_m:.0f} mm": action.radius_m,
        f"{action.cycles} times": action.cycles,
        f"{action.force_n:.0f} N": action.force_n,
        f"{action.speed_share:.0%} speed": action.speed_share < 1,
    }
    return ", ".join([f"{verb_of(action)} at the {site_of(action)}", *filter(parameters.get, parameters)])


def state_of(condition: pb.Condition.ValueType) -> str:
    return pb.Condition.Name(condition).removeprefix("CONDITION_").lower()
