"""What the cameras let the robot rely on: which places are clear of hands, and what lies in them."""

from dataclasses import dataclass, field
from math import inf

import numpy as np

from kitter.cell.file import Cell
from kitter.robot.kinematics import Array
from kitter.runtime.clock import Clock
from kitter.v1.perception_pb2 import ZONE_CLEAR, PlaceScene, Scene

CLEAR_FOR_S = 1.0
GUARD_M = 0.12
"""A hand in a bin or slot stops the arm if the tool is to come this near to that place, as seen from above."""


@dataclass
class _Watch:
    newest: PlaceScene = field(default_factory=lambda: PlaceScene(frame_time_s=-inf))
    clear_since_s: float = inf
    view: PlaceScene | None = None
    disturbed_s: float = -inf


class Sight:
    def __init__(self, cell: Cell, clock: Clock) -> None:
        self._places = cell.places_of("bin") | cell.places_of("slot")
        self._watches = {name: _Watch() for name in self._places}
        self._centres_m = np.array([place.centre_m[:2] for place in self._places.values()])
        self._halves_m = np.array([place.size_m for place in self._places.values()]) / 2
        self._max_age_s = cell.frame_max_age_s
        self._clock = clock

    def see(self, scene: Scene) -> None:
        now_s = self._clock.now_s()
        for name, watch in self._watches.items():
            seen = scene.places.get(name, PlaceScene(frame_time_s=-inf))
            if not (self._shows_clear(watch.newest) and self._shows_clear(seen)):
                watch.clear_since_s, watch.view = now_s, None
                watch.disturbed_s = max(watch.disturbed_s, watch.newest.frame_time_s)
            watch.newest = seen
            if seen.visible and self._shows_clear(seen) and seen.frame_time_s > watch.disturbed_s:
                watch.view = seen

    def is_clear(self, place: str) -> bool:
        """Whether fresh frames have shown no hand there for a second. Unknown is not clear."""
        watch = self._watches[place]
        return self._shows_clear(watch.newest) and self._clock.now_s() - watch.clear_since_s >= CLEAR_FOR_S

    def view(self, place: str) -> PlaceScene | None:
        """The last full view of a place. It stands while only the arm covers it, as no hand can have changed it."""
        watch = self._watches[place]
        return watch.view if self._shows_clear(watch.newest) else None

    def undisturbed(self, place: str, since: PlaceScene) -> bool:
        return self.view(place) is not None and self._watches[place].disturbed_s < since.frame_time_s

    def covered_by_arm(self, place: str) -> bool:
        newest = self._watches[place].newest
        return self._shows_clear(newest) and not newest.visible

    def forget(self, place: str) -> None:
        """Rely on no frame of this place that has been taken so far."""
        watch = self._watches[place]
        watch.view, watch.disturbed_s = None, self._clock.now_s()

    def forget_all(self) -> None:
        for place in self._places:
            self.forget(place)

    def passed_by(self, tool_m: Array) -> dict[str, int]:
        """The places that a path of the tool comes near, each with the index of its last point that does."""
        outside_m = np.maximum(np.abs(tool_m[:, None, :2] - self._centres_m) - self._halves_m, 0.0)
        near = np.hypot(outside_m[..., 0], outside_m[..., 1]) < GUARD_M
        last = len(tool_m) - 1 - near[::-1].argmax(axis=0)
        return {
            name: int(index) for name, index, ever in zip(self._places, last, near.any(axis=0), strict=True) if ever
        }

    def _shows_clear(self, seen: PlaceScene) -> bool:
        return seen.zone == ZONE_CLEAR and abs(self._clock.now_s() - seen.frame_time_s) <= self._max_age_s
