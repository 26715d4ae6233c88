"""One moment of the simulated cell: all that is needed to draw it."""

from collections.abc import Sequence
from dataclasses import dataclass

from kitter.cell.places import Vector3
from kitter.simulation.items import Item, Shape

REST_M: Vector3 = (1.19, 0.2, 0.02)
"""Where the operator's hand waits, out of the camera's view."""

OUTFITS: tuple[tuple[Vector3, Vector3], ...] = (
    ((0.55, 0.40, 0.86), (0.17, 0.27, 0.47)),
    ((0.20, 0.55, 0.95), (0.40, 0.42, 0.46)),
    ((0.95, 0.94, 0.90), (0.20, 0.36, 0.30)),
)
"""The colours of each operator's gloves and jacket."""


@dataclass(frozen=True)
class Person:
    hand_m: Vector3 = REST_M
    """The point between the right hand's fingertips."""
    stance_y_m: float = 0.0
    outfit: int = 0
    holding: Shape | None = None


@dataclass(frozen=True)
class Snapshot:
    joints_rad: Sequence[float]
    opening_m: float
    items: Sequence[Item]
    person: Person
