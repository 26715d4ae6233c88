"""What the operator does to the bench: take from the tray, install, refill and clear."""

import math
from collections.abc import Sequence

import numpy as np

from kitter.cell.places import Vector3
from kitter.runtime.clock import Clock
from kitter.simulation import fixture
from kitter.simulation.items import Item, Shape
from kitter.simulation.snapshot import REST_M, Person
from kitter.simulation.world import World

_SPEED_M_S = 0.8
_GRAB_S = 0.4
_ARM_IS_AWAY_M = 0.22
_ARM_IS_STILL_AFTER_S = 3.0
_FIDGET_M = 0.006


class Hands:
    def __init__(self, world: World, clock: Clock) -> None:
        self.outfit = 0
        self.out_of_sight: list[Item] = []
        """Parts that are built into the unit where no camera sees them."""
        self._world = world
        self._clock = clock
        self._holding: Shape | None = None
        self._from_m = self._to_m = REST_M
        self._times_s = (0.0, 1.0)

    def person(self) -> Person:
        now_s = self._clock.now_s()
        share = (1 - math.cos(np.interp(now_s, self._times_s, (0, math.pi)))) / 2
        x_m, y_m, z_m = (start + share * (end - start) for start, end in zip(self._from_m, self._to_m, strict=True))
        hand_m = (x_m + _FIDGET_M * math.sin(3 * now_s), y_m + _FIDGET_M * math.cos(2 * now_s), z_m)
        return Person(hand_m, 0.7 * (y_m - REST_M[1]), self.outfit, self._holding)

    def may_reach(self, x_m: float, y_m: float) -> bool:
        """Not under the moving arm."""
        still = self._world.time_s - self._world.arm_moved_s > _ARM_IS_STILL_AFTER_S
        return still or self._world.tool_distance_m(x_m, y_m) > _ARM_IS_AWAY_M

    async def take(self, body: int) -> bool:
        """False if the robot was quicker."""
        item = self._world.item(body)
        await self._go(_above(item))
        await self._clock.sleep(_GRAB_S)
        still_there = math.dist(_above(self._world.item(body)), _above(item)) < 0.01
        if still_there:
            self._world.remove(body)
            self._holding = item.shape
        await self._go((fixture.CENTRE_X_M, self._to_m[1], 0.08))
        return still_there

    async def install(self, seats: Sequence[Item], work_s: float, inside: Sequence[Item] = ()) -> None:
        if not seats:
            await self._go((fixture.CENTRE_X_M, 0, 0.06))
            await self._clock.sleep(work_s)
            self._holding = None
        self.out_of_sight += inside
        for seat in seats:
            self._holding = seat.shape
            await self._clock.sleep(max(0, work_s / len(seats) - await self._go(_above(seat))))
            self._world.installed.append(seat)
            self._holding = None
        await self.rest()

    async def refill(self, part: str) -> None:
        x_m, y_m, _ = self._world.bins[part].centre_m
        await self._go((x_m, y_m, 0.06))
        await self._clock.sleep(_GRAB_S)
        self._world.refill(part)

    async def clear_fixture(self) -> None:
        self.out_of_sight.clear()
        if self._world.installed:
            await self.install((), 1.0)
            self._world.installed.clear()

    async def rest(self) -> None:
        await self._go(REST_M)
        self._holding = None

    async def _go(self, to_m: Vector3) -> float:
        """Returns how long it took."""
        self._from_m, self._to_m = self._to_m, to_m
        duration_s = math.dist(self._from_m, to_m) / _SPEED_M_S
        self._times_s = (now_s := self._clock.now_s(), now_s + duration_s)
        await self._clock.sleep(duration_s)
        return duration_s


def _above(item: Item) -> Vector3:
    x_m, y_m, z_m = item.centre_m
    return x_m, y_m, z_m + item.shape.size_m[2] / 2 - 0.005
