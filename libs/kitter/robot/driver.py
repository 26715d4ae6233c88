"""Run segments for the life of one link, under a loop that watches the controller, the path and the zones."""

import asyncio
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from kitter.robot.faults import Halted, MoveFailed
from kitter.robot.kinematics import Array
from kitter.robot.link import Link, Reading
from kitter.robot.planning import Segment
from kitter.robot.sight import Sight
from kitter.runtime.clock import Clock
from kitter.v1.moves_pb2 import FAULT_OFF_PATH, FAULT_PROGRAM_STOPPED, FAULT_SAFETY_STOP, FAULT_ZONE_NOT_CLEAR

OFF_PATH_RAD = 0.08
ARRIVED_RAD = 0.003

_KICK_EVERY_S = 0.05
_SETTLING_S = 3.0
_SAFE_MODES = (1, 2)
"""Normal and reduced."""
_SAFETY_STOPS = {3: "a protective stop", 5: "a safeguard stop", 6: "an emergency stop", 7: "an emergency stop"}


@dataclass
class _Course:
    """Where the arm should be, and the places that it is still to pass."""

    path_rad: Array
    last_near: dict[str, int]
    index: int = 0

    def ahead(self) -> list[str]:
        return [place for place, last in self.last_near.items() if last >= self.index]


class Driver:
    """Once halted it stays so, and every wait raises the cause."""

    def __init__(self, link: Link, first: Reading, sight: Sight, clock: Clock) -> None:
        self.reading = first
        self.waiting_for: str | None = None
        """The place whose zone keeps the arm from moving."""
        self._link = link
        self._sight = sight
        self._clock = clock
        self._halted: Halted | None = None
        self._read = asyncio.Event()
        self._course: _Course | None = None
        self._orders = 0
        self._under_way = False

    @property
    def joints_rad(self) -> Array:
        return np.array(self.reading.joints_rad)

    async def supervise(self) -> NoReturn:
        """Raises why it was halted, once the link has ended. Only this loop kicks the watchdog."""
        kicked_s = 0.0
        while True:
            try:
                self.reading = await self._link.read()
            except Halted as lost:
                self.halt(lost)
                raise self._halted or lost from None
            if self.reading.engaged:
                self._check_controller()
                self._check_course()
                if time.monotonic() - kicked_s > _KICK_EVERY_S:
                    kicked_s = time.monotonic()
                    self._link.send("kick")
            self._read.set()

    def halt(self, cause: Halted) -> None:
        self._halted = self._halted or cause
        self._link.end()
        self._read.set()

    def check(self) -> None:
        if self._halted:
            raise self._halted

    async def tick(self) -> None:
        """Wait for the next reading."""
        self.check()
        self._read.clear()
        await self._read.wait()
        self.check()

    async def engage(self) -> None:
        """Start the script and arm the watchdog."""
        self._link.send("engage")
        while not self.reading.engaged:
            await self.tick()
        self._course = _Course(self.joints_rad[None], {})

    def safety_stop(self) -> Halted | None:
        if self.reading.safety in _SAFE_MODES:
            return None
        stop = _SAFETY_STOPS.get(self.reading.safety, f"a safety stop (mode {self.reading.safety})")
        return Halted(FAULT_SAFETY_STOP, f"The controller has made {stop}. Clear it on the pendant, then resume.")

    async def until_clear(self, places: Iterable[str], patience_s: float) -> None:
        deadline_s = self._clock.now_s() + patience_s
        try:
            while place := self._first_not_clear(places):
                self.waiting_for = place
                if self._clock.now_s() > deadline_s:
                    raise MoveFailed(FAULT_ZONE_NOT_CLEAR, f"{place} was not seen clear of hands.")
                await self.tick()
        finally:
            self.waiting_for = None
        self.check()

    async def run(self, segment: Segment, patience_s: float, wanted: Callable[[], bool] = lambda: True) -> bool:
        """Go to its end, pausing while a zone ahead is not clear. Stops short, with False, once it is not `wanted`."""
        self._course = course = _Course(segment.path_rad, self._sight.passed_by(segment.tool_m))
        goal_rad = segment.path_rad[-1]
        while not self._is_at(goal_rad):
            await self.until_clear(course.ahead(), patience_s)
            if not wanted():
                return False
            self._order(
                "move",
                goal_rad=goal_rad.tolist(),
                straight=segment.straight,
                speed=segment.speed,
                acceleration=segment.acceleration,
            )
            while self.reading.orders_done < self._orders:
                if self._under_way and not wanted():
                    self._order("brake")
                await self.tick()
            if self._under_way:
                self._under_way = False
                await self._settle(goal_rad)
        return wanted()

    def _order(self, do: str, **details: object) -> None:
        self._orders += 1
        self._under_way = do == "move"
        self._link.send(do, **details)

    async def _settle(self, goal_rad: Array) -> None:
        deadline_s = time.monotonic() + _SETTLING_S
        while not self._is_at(goal_rad):
            if time.monotonic() > deadline_s:
                self.halt(_off_path())
            await self.tick()

    def _is_at(self, goal_rad: Array) -> bool:
        return bool(np.abs(self.joints_rad - goal_rad).max() < ARRIVED_RAD)

    def _first_not_clear(self, places: Iterable[str]) -> str | None:
        return next((place for place in places if not self._sight.is_clear(place)), None)

    def _check_controller(self) -> None:
        if stop := self.safety_stop():
            self.halt(stop)
        elif not self.reading.playing:
            self.halt(
                Halted(FAULT_PROGRAM_STOPPED, "The robot's program was paused or ended. Look round, then resume.")
            )

    def _check_course(self) -> None:
        if self._course is None:
            return
        distances_rad = np.abs(self._course.path_rad - self.reading.joints_rad).max(axis=1)
        self._course.index = int(distances_rad.argmin())
        if not distances_rad[self._course.index] < OFF_PATH_RAD:
            self.halt(_off_path())
        elif self._under_way and self._first_not_clear(self._course.ahead()):
            self._order("brake")


def _off_path() -> Halted:
    return Halted(FAULT_OFF_PATH, "The arm is not where its path says. Check that nothing is in its way, then resume.")
