"""The arm and the fingers together: run segments to their end, and know what is held."""

import asyncio
from collections.abc import Callable, Sequence

import numpy as np

from kitter.cell.layout import CONTENTS_HEIGHT_M
from kitter.robot.collision import Load
from kitter.robot.control.driver import ARRIVED_RAD, Driver, End
from kitter.robot.control.gripper import Gripper
from kitter.robot.faults import MoveFailed
from kitter.robot.kinematics import Array
from kitter.robot.planning import Planner, Segment
from kitter.v1.moves_pb2 import FAULT_FORCE_LIMIT, FAULT_PART_DROPPED

PATIENCE_S = 30.0
"""How long a task waits for a zone to clear, each time."""

Wanted = Callable[[], bool]


def always() -> bool:
    return True


class Mover:
    def __init__(self, planner: Planner, driver: Driver, gripper: Gripper, load: Load) -> None:
        self.planner = planner
        self.driver = driver
        self.gripper = gripper
        self.load = load
        self._weigh(0.0)

    @property
    def parked(self) -> bool:
        return bool(np.abs(self.driver.joints_rad - self.planner.home_rad).max() < 2 * ARRIVED_RAD)

    @property
    def tool_z_m(self) -> float:
        return float(self.planner.arm.tool_pose(self.driver.joints_rad)[2, 3])

    @property
    def is_high(self) -> bool:
        """Whether the fingers are above whatever may lie in the nearest place."""
        x_m, y_m, z_m = self.planner.arm.tool_pose(self.driver.joints_rad)[:3, 3]
        return bool(z_m > self.planner.surface_z_m(x_m, y_m) + CONTENTS_HEIGHT_M + 0.02)

    async def park(self, patience_s: float = PATIENCE_S, wanted: Wanted = always) -> None:
        if not self.parked:
            await self.travel(self.planner.home_rad, 1.0, patience_s, wanted)

    async def travel(
        self, goal_rad: Array, share: float, patience_s: float = PATIENCE_S, wanted: Wanted = always
    ) -> None:
        # In a thread, because a search must not keep the driver from its checks.
        segments = await asyncio.to_thread(self.planner.travel, self.driver.joints_rad, goal_rad, self.load, share)
        if await self.run(segments, patience_s, wanted) is End.MET_FORCE:
            raise MoveFailed(FAULT_FORCE_LIMIT, "The tool is caught, and cannot rise.")

    async def run(self, segments: Sequence[Segment], patience_s: float = PATIENCE_S, wanted: Wanted = always) -> End:
        """Goes on after a pause for a zone. Ends as `BRAKED` only once it is not `wanted`."""
        for segment in segments:
            while (end := await self.driver.run(segment, patience_s, wanted)) is End.BRAKED and wanted():
                segment = self.planner.rest_of(segment, self.driver.joints_rad)
            await self._check_grip()
            if end is not End.ARRIVED:
                return end
        return End.ARRIVED if wanted() else End.BRAKED

    async def grasp(self, load: Load, force_n: float, mass_kg: float) -> bool:
        self.driver.heed()
        holds = await self.gripper.move(0.0, force_n)
        self.load = load if holds else Load(opening_m=0.0)
        self._weigh(mass_kg * holds)
        return holds

    async def open(self, opening_m: float) -> None:
        self.driver.check()
        await self.gripper.move(opening_m)
        self._let_go(opening_m)

    async def _check_grip(self) -> None:
        if self.load.size_m and not await self.gripper.holds():
            self._let_go(0.0)
            raise MoveFailed(FAULT_PART_DROPPED, "The part fell from the gripper. Find it and put it back in its bin.")

    def _let_go(self, opening_m: float) -> None:
        if self.load.size_m:
            self._weigh(0.0)
        self.load = Load(opening_m)

    def _weigh(self, part_kg: float) -> None:
        robot = self.planner.cell.robot
        mass_kg = robot.tool_mass_kg + part_kg
        self.driver.carry(mass_kg, (robot.tool_mass_kg * robot.tool_centre_m + part_kg * robot.tool_length_m) / mass_kg)
