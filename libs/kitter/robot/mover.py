"""The moves that every task is made of: travel, up and down, and the fingers."""

import asyncio
from collections.abc import Callable, Sequence

import numpy as np

from kitter.cell.file import Cell
from kitter.robot.driver import ARRIVED_RAD, Driver
from kitter.robot.faults import MoveFailed
from kitter.robot.gripper import Gripper
from kitter.robot.kinematics import Array
from kitter.robot.planning import TRAVEL_HEIGHT_M, Planner
from kitter.v1.moves_pb2 import FAULT_PART_DROPPED

PATIENCE_S = 30.0
"""How long a task waits for a zone to clear, each time."""


class Mover:
    def __init__(self, cell: Cell, planner: Planner, driver: Driver, gripper: Gripper) -> None:
        self.driver = driver
        self.planner = planner
        self.held_size_m: Sequence[float] = ()
        self._gripper = gripper
        self._places = list(cell.places.values())

    @property
    def parked(self) -> bool:
        return bool(np.abs(self.driver.joints_rad - self.planner.home_rad).max() < 2 * ARRIVED_RAD)

    async def park(self, patience_s: float = PATIENCE_S) -> None:
        if not self.parked:
            await self.travel(self.planner.home_rad, 1.0, patience_s)

    async def travel(self, goal_rad: Array, share: float, patience_s: float = PATIENCE_S) -> None:
        await self._leave_place(share, patience_s)
        start_rad = self.driver.joints_rad
        # In a thread, because a search must not keep the driver from its checks.
        for segment in await asyncio.to_thread(self.planner.travel, start_rad, goal_rad, self.held_size_m, share):
            await self.driver.run(segment, patience_s)
            await self._check_grip()

    async def vertical(
        self, z_m: float, share: float, patience_s: float = PATIENCE_S, wanted: Callable[[], bool] = lambda: True
    ) -> bool:
        segment = self.planner.vertical(self.driver.joints_rad, z_m, self.held_size_m, share)
        arrived = await self.driver.run(segment, patience_s, wanted)
        await self._check_grip()
        return arrived

    async def grasp(self, size_m: Sequence[float], force_n: float) -> bool:
        self.driver.check()
        holds = await self._gripper.move(0.0, force_n)
        self.held_size_m = tuple(size_m) if holds else ()
        return holds

    async def open(self, opening_m: float) -> None:
        self.driver.check()
        await self._gripper.move(opening_m)
        self.held_size_m = ()

    async def _leave_place(self, share: float, patience_s: float) -> None:
        x_m, y_m, z_m = self.planner.arm.tool_pose(self.driver.joints_rad)[:3, 3]
        below = min(self._places, key=lambda place: np.hypot(place.centre_m[0] - x_m, place.centre_m[1] - y_m))
        clear_z_m = below.centre_m[2] + TRAVEL_HEIGHT_M
        if z_m < clear_z_m - 0.005:
            await self.vertical(clear_z_m, share, patience_s)

    async def _check_grip(self) -> None:
        if self.held_size_m and not await self._gripper.holds():
            self.held_size_m = ()
            raise MoveFailed(FAULT_PART_DROPPED, "The part fell from the gripper. Find it and put it back in its bin.")
