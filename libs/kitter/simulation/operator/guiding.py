"""The person moves the held arm by hand: to a point, or with the calibration board from pose to pose."""

import asyncio
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NoReturn

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from kitter.cell.places import Vector3
from kitter.cell.robot import Robot
from kitter.errors import Refused
from kitter.robot.kinematics import Array, pointing_down
from kitter.runtime.clock import Clock
from kitter.simulation.drawing.board import board_at
from kitter.simulation.operator.screen import Screen
from kitter.simulation.physics import TICK_S
from kitter.simulation.snapshot import Snapshot
from kitter.simulation.ur.controller import Program
from kitter.simulation.world import World

_SPEED_RAD_S = 1.5
_CLEAR_OF_PARTS_M = 0.15
_GLANCE_EVERY_S = 0.25
_FRAMES_FOR_A_VIEW = 12
"""A pose that has given no view by then is given up."""


def poses_for_the_board(robot: Robot, tilt_rad: float = 0.55) -> Iterator[Array]:
    """Joints that hold it out here and there over the bins, without end."""
    random = np.random.default_rng(0)
    while True:
        turn = Rotation.from_euler("xyz", random.uniform(-1, 1, 3) * (tilt_rad, tilt_rad, 0.6) + (np.pi, 0, 0))
        tool = RigidTransform.from_components(random.uniform((0.3, -0.28, 0.15), (0.68, 0.28, 0.5)), turn)
        if (joints_rad := robot.kinematics.nearest(tool.as_matrix(), robot.home_rad)) is not None:
            yield joints_rad


class Guide:
    def __init__(self, world: World, clock: Clock) -> None:
        self._world = world
        self._clock = clock
        self._robot = world.cell.robot
        self._has_board = False
        self._busy = asyncio.Lock()

    def with_board(self, snapshot: Snapshot) -> Snapshot:
        if not self._has_board:
            return snapshot
        board = board_at(self._robot.kinematics.tool_pose(snapshot.joints_rad))
        return replace(snapshot, items=[*snapshot.items, board])

    async def help_calibrate(self, screen: Screen) -> NoReturn:
        """Whenever the screen asks for views of the board and the robot is held."""
        while True:
            await self._clock.sleep(4 * _GLANCE_EVERY_S)
            if self._is_free and await screen.views_taken() is not None:
                async with self._busy:
                    try:
                        await self._show_board(screen)
                    finally:
                        self._has_board = False

    async def take_to(self, point_m: Vector3 | None) -> None:
        """The fingertips, from above; with None, the arm goes home."""
        if not self._is_free:
            raise Refused("the arm can be moved by hand only while the robot is held")
        async with self._busy:
            path_rad = [np.array(self._robot.home_rad)]
            if point_m:
                x_m, y_m, z_m = point_m
                path_rad = [self._reaching(x_m, y_m, height_m) for height_m in (max(z_m, _CLEAR_OF_PARTS_M), z_m)]
            await self._rise()
            for joints_rad in path_rad:
                await self._move(joints_rad)

    def _reaching(self, x_m: float, y_m: float, z_m: float) -> Array:
        joints_rad = self._robot.kinematics.nearest(pointing_down(x_m, y_m, z_m, 0), self._robot.home_rad)
        if joints_rad is None or z_m < 0:
            raise Refused("the arm does not reach there")
        return joints_rad

    @property
    def _is_free(self) -> bool:
        return self._world.controller.program == Program.STOPPED

    async def _show_board(self, screen: Screen) -> None:
        await self._rise()
        self._has_board = True
        patience_s = _FRAMES_FOR_A_VIEW / min(camera.frame_rate_hz for camera in self._world.cell.cameras.values())
        for joints_rad in poses_for_the_board(self._robot):
            if (taken := await screen.views_taken()) is None or not self._is_free:
                break
            await self._move(joints_rad)
            until_s = self._clock.now_s() + patience_s
            while await screen.views_taken() == taken and self._clock.now_s() < until_s:
                await self._clock.sleep(_GLANCE_EVERY_S)
        self._has_board = False
        await self._move(np.array(self._robot.home_rad))

    async def _rise(self) -> None:
        joints_rad = self._world.controller.joints_rad
        pose = self._robot.kinematics.tool_pose(joints_rad)
        pose[2, 3] = max(pose[2, 3], _CLEAR_OF_PARTS_M)
        if (above_rad := self._robot.kinematics.nearest(pose, joints_rad)) is not None:
            await self._move(above_rad)

    async def _move(self, goal_rad: Array) -> None:
        """Lets go if the robot is resumed."""
        controller = self._world.controller
        start_rad, began_s = controller.joints_rad, self._clock.now_s()
        duration_s = max(float(np.abs(goal_rad - start_rad).max()) / _SPEED_RAD_S, TICK_S)
        share = 0.0
        while share < 1 and self._is_free:
            share = min((self._clock.now_s() - began_s) / duration_s, 1.0)
            controller.guide_to(start_rad + (goal_rad - start_rad) * (1 - math.cos(math.pi * share)) / 2)
            await self._clock.sleep(TICK_S)
