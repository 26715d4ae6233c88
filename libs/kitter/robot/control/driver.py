"""Run segments for the life of one link, under a loop that watches controller, lease, path and zones."""

import asyncio
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from math import dist
from typing import NoReturn

import numpy as np

from kitter.robot.control.fitness import power_off, safety_stop
from kitter.robot.control.link import Link, Reading
from kitter.robot.faults import Halted, MoveFailed
from kitter.robot.kinematics import Array
from kitter.robot.planning import Segment
from kitter.robot.sight import Sight
from kitter.runtime.clock import Clock
from kitter.v1.moves_pb2 import FAULT_LEASE_LOST, FAULT_OFF_PATH, FAULT_PROGRAM_STOPPED, FAULT_ZONE_NOT_CLEAR

OFF_PATH_RAD = 0.03
ARRIVED_RAD = 0.001

_KICK_EVERY_S = 0.05
_SETTLING_S = 3.0
_LEAST_SLIDER = 0.01
_GROWTH_N, _GROWTH_NM = 5.0, 0.5
"""A motion that begins in contact stops only once that has grown, so the arm can always back off."""


class End(Enum):
    ARRIVED = auto()
    BRAKED = auto()
    """For a zone, or because it was no longer wanted."""
    MET_FORCE = auto()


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

    def __init__(self, link: Link, first: Reading, sight: Sight, clock: Clock, leased: Callable[[], bool]) -> None:
        self.reading = first
        self.waiting_for: str | None = None
        """The place whose zone keeps the arm from moving."""
        self.interruption: MoveFailed | None = None
        """Set it to have the arm brake, and its work raise this once."""
        self.peak_force_n = 0.0
        self._link = link
        self._sight = sight
        self._clock = clock
        self._leased = leased
        self._halted: Halted | None = None
        self._read = asyncio.Event()
        self._course: _Course | None = None
        self._orders = 0
        self._under_way = False
        self._free_wrench = first.wrench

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
                if cause := self._fault():
                    self.halt(cause)
                elif self._under_way and self._course and self._first_not_clear(self._course.ahead()):
                    self._order("brake")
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

    def heed(self) -> None:
        """Raise whatever should end the work. For moments at which the arm stands still."""
        self.check()
        if interruption := self.interruption:
            self.interruption = None
            raise interruption

    async def tick(self) -> None:
        """Wait for the next reading."""
        self.check()
        self._read.clear()
        await self._read.wait()
        self.check()

    async def engage(self, tool_length_m: float) -> None:
        """Start the script and arm the watchdog."""
        self._link.send("engage", tool_length_m=tool_length_m)
        while not self.reading.engaged:
            await self.tick()
        self._course = _Course(self.joints_rad[None], {})

    def carry(self, mass_kg: float, centre_m: float) -> None:
        """Tell the controller what hangs on the flange, which it needs to tell weight from contact."""
        self._link.send("carry", mass_kg=mass_kg, centre_m=centre_m)

    def tare(self) -> None:
        """The tool touches nothing, so whatever the controller now reports is its error."""
        self._free_wrench = self.reading.wrench

    async def run(self, segment: Segment, patience_s: float, wanted: Callable[[], bool]) -> End:
        """Set off once every zone ahead is clear, and return at rest."""
        self._course = _Course(segment.path_rad, self._sight.passed_by(segment.tool_m))
        goal_rad = segment.path_rad[-1]
        await self._until_clear(self._course.ahead(), patience_s)
        if not wanted():
            return End.BRAKED
        if self._is_at(goal_rad):
            return End.ARRIVED
        force_n, torque_nm = self._contact()
        most_n, most_nm = max(segment.force_n, force_n + _GROWTH_N), max(segment.torque_nm, torque_nm + _GROWTH_NM)
        details = {"straight": segment.straight, "speed": segment.speed, "acceleration": segment.acceleration}
        self._order("move", goal_rad=goal_rad.tolist(), **details)
        met_force = False
        while self.reading.orders_done < self._orders:
            await self.tick()
            force_n, torque_nm = self._contact()
            self.peak_force_n = max(self.peak_force_n, force_n * segment.straight)
            met_force |= not (force_n < most_n and torque_nm < most_nm)
            if self._under_way and (met_force or self.interruption or not wanted()):
                self._order("brake")
        braked, self._under_way = not self._under_way, False
        if not braked:
            await self._settle(goal_rad)
        return End.MET_FORCE if met_force else End.BRAKED if braked else End.ARRIVED

    async def _until_clear(self, places: Iterable[str], patience_s: float) -> None:
        deadline_s = self._clock.now_s() + patience_s
        try:
            self.heed()
            while place := self._first_not_clear(places):
                self.waiting_for = place
                if self._clock.now_s() > deadline_s:
                    raise MoveFailed(FAULT_ZONE_NOT_CLEAR, f"{place} was not seen clear of hands.")
                await self.tick()
                self.heed()
        finally:
            self.waiting_for = None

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

    def _contact(self) -> tuple[float, float]:
        """The force on the tool, and the torque about the vertical."""
        wrench, free = self.reading.wrench, self._free_wrench
        return dist(wrench[:3], free[:3]), abs(wrench[5] - free[5])

    def _first_not_clear(self, places: Iterable[str]) -> str | None:
        return next((place for place in places if not self._sight.is_clear(place)), None)

    def _fault(self) -> Halted | None:
        reading = self.reading
        if cause := safety_stop(reading) or power_off(reading):
            return cause
        if not reading.playing:
            return Halted(FAULT_PROGRAM_STOPPED, "The robot's program was paused or ended. Look round, then resume.")
        if self._under_way and reading.slider < _LEAST_SLIDER:
            return Halted(FAULT_PROGRAM_STOPPED, "The pendant's speed slider is at zero. Raise it, then resume.")
        if not self._leased():
            return Halted(FAULT_LEASE_LOST, "Motion could not renew its lease on the robot. Check NATS, then resume.")
        if self._course:
            distances_rad = np.abs(self._course.path_rad - reading.joints_rad).max(axis=1)
            self._course.index = int(distances_rad.argmin())
            if not distances_rad[self._course.index] < OFF_PATH_RAD:
                return _off_path()
        return None


def _off_path() -> Halted:
    return Halted(FAULT_OFF_PATH, "The arm is not where its path says. Check that nothing is in its way, then resume.")
