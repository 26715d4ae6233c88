"""Try one task on MuJoCo's physics, with motion's own code but no sockets, no camera and no waiting."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from math import atan2, pi, remainder
from typing import Any

import numpy as np

from kitter.cell.file import Cell
from kitter.cell.places import Place
from kitter.robot.admission import Errand, admit
from kitter.robot.collision import Load
from kitter.robot.control.driver import Driver
from kitter.robot.control.gripper import Gripper
from kitter.robot.control.link import Reading
from kitter.robot.faults import RobotError
from kitter.robot.mover import Mover
from kitter.robot.performance import Performance
from kitter.robot.planning import Planner
from kitter.robot.sight import Sight
from kitter.runtime.clock import Clock
from kitter.simulation.physics import TICK_S, Body, Physics
from kitter.simulation.scatter import scatter
from kitter.simulation.seat import PROUD_M, Seat, add_seat
from kitter.simulation.ur.controller import Controller, Program
from kitter.v1 import moves_pb2 as moves
from kitter.v1.perception_pb2 import ZONE_CLEAR, Detection, PlaceScene, Scene
from kitter.v1.transfer_pb2 import Task

SIGHT_ERROR_M, SIGHT_ERROR_RAD = 0.0005, 0.02
"""The standard deviations of each detection's position and yaw."""
_FRAME_EVERY_TICKS = 5
_SETTLING_TICKS = 15


@dataclass(frozen=True)
class Trial:
    """All but `ended` is from the physical state."""

    ended: moves.MoveEnded
    in_target: bool
    """A part lies level in the target, and the gripper has let go."""
    seated: bool
    """It is also down on the bench, and so at the bottom of a seat."""
    peak_grip_n: float
    peak_push_n: float
    """The most force that the tool met."""
    seconds: float


def try_task(cell: Cell, task: Task, body: Body, seed: int = 0, seat: Seat | None = None, parts: int = 1) -> Trial:
    """From the cell's first bin, where `parts` such bodies lie at random, to its first slot, where the `seat` is."""
    return asyncio.run(_Bench(Planner(cell), body, seed, seat, parts).run(task))


@dataclass(frozen=True)
class _PlantClock(Clock):
    controller: Any = None

    def now_s(self) -> float:
        return float(self.controller.time_s)


class _AtOnce(ThreadPoolExecutor):
    """The physics must not run on while a path is planned, or no two runs would be alike."""

    def submit(self, work: Any, /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(work(*arguments, **keywords))
        except RobotError as error:
            future.set_exception(error)
        return future


class _Bench:
    """It is the driver's link: each reading takes one tick of the physics."""

    def __init__(self, planner: Planner, body: Body, seed: int, seat: Seat | None, parts: int) -> None:
        cell, self._planner, self._random = planner.cell, planner, np.random.default_rng(seed)
        self._source, self._target = next(iter(cell.places_of("bin"))), next(iter(cell.places_of("slot")))
        source, (x_m, y_m, _) = cell.places[self._source], cell.places[self._target].centre_m
        self._part, self._round = source.part or "", body.round
        spots = scatter(source, body.size_m, parts, not body.round, self._random)
        furnish = partial(add_seat, seat=seat, x_m=x_m, y_m=y_m, size_m=body.size_m) if seat else lambda spec: None
        self._physics = Physics(cell.robot, [body] * len(spots), self._random, furnish)
        self._bodies = range(len(spots))
        for index, spot in enumerate(spots):
            self._physics.put(index, *spot)
        self._controller = Controller(planner.arm, planner.home_rad)
        self._controller.play_script()
        self._clock = _PlantClock(controller=self._controller)
        self._sight = Sight(cell, self._clock)
        self._ticks = self._orders = 0
        self._grip_n = self._peak_grip_n = self._peak_push_n = 0.0

    async def run(self, task: Task) -> Trial:
        asyncio.get_running_loop().set_default_executor(_AtOnce())
        driver = Driver(self, await self.read(), self._sight, self._clock, leased=lambda: True)
        supervising = asyncio.create_task(driver.supervise())
        mover = Mover(self._planner, driver, Gripper(self._ask_gripper, driver.tick), Load())
        errand, ended, started_s = Errand(self._part, self._source, self._target, task), moves.MoveEnded(), 0.0
        try:
            performance = Performance(errand, admit(errand, self._planner.cell, {}), mover, self._sight, self._clock)
            await driver.engage(self._planner.arm.tool_length_m)
            while not self._sight.is_clear(self._source):
                await driver.tick()
            await performance.prepare(deadline_s=30.0)
            started_s = self._clock.now_s()
            await performance.perform()
            await performance.retreat()
            ended = performance.report()
        except RobotError as failure:
            ended = performance.report() if started_s else ended
            ended.outcome = moves.OUTCOME_FAILED if started_s else moves.OUTCOME_REFUSED
            ended.fault, ended.detail = failure.fault, str(failure)
        finally:
            supervising.cancel()
        return self._judged(ended, self._clock.now_s() - started_s if started_s else 0.0)

    def send(self, do: str, **details: Any) -> None:
        self._orders += do in ("move", "brake")
        if do == "brake":
            self._controller.stop_move(4.0)
        elif do == "move":
            self._controller.start_move(np.array(details.pop("goal_rad")), **details)

    def end(self) -> None:
        self._controller.stop_program()

    async def read(self) -> Reading:
        await asyncio.sleep(0)
        await asyncio.sleep(0)  # The work that the last reading woke has had its turn.
        self._tick()
        if self._ticks % _FRAME_EVERY_TICKS == 0:
            self._sight.see(
                Scene(places={name: self._picture(place) for name, place in self._planner.cell.places.items()})
            )
        controller = self._controller
        return Reading(
            *(controller.time_s, controller.joints_rad.tolist(), [], controller.wrench.tolist()),
            *(controller.mode, controller.safety, controller.slider),
            engaged=True,
            playing=controller.program == Program.PLAYING,
            orders_done=self._orders - controller.moving,
        )

    def _tick(self) -> None:
        self._ticks += 1
        self._physics.obey(self._controller, self._ticks * TICK_S)
        before_n, self._grip_n = self._grip_n, self._physics.grip_n
        self._peak_grip_n = max(self._peak_grip_n, min(before_n, self._grip_n))  # Not the fingers' first blow.
        self._peak_push_n = max(self._peak_push_n, float(np.linalg.norm(self._controller.wrench[:3])))

    async def _ask_gripper(self, line: str) -> str:
        return self._controller.gripper.answer(line, self._controller.time_s)

    def _picture(self, place: Place) -> PlaceScene:
        """The arm hides nothing here."""
        scene = PlaceScene(frame_time_s=self._clock.now_s(), visible=True, zone=ZONE_CLEAR)
        for pose in self._lying_in(place):
            x_m, y_m = self._random.normal(pose[:2, 3], SIGHT_ERROR_M)
            yaw_rad = 0.0 if self._round else atan2(pose[1, 0], pose[0, 0]) + self._random.normal(0, SIGHT_ERROR_RAD)
            yaw_rad = remainder(yaw_rad, pi)
            seen = Detection(part=self._part, x_m=x_m, y_m=y_m, yaw_rad=yaw_rad, grasp_yaw_rad=yaw_rad, sure=True)
            scene.detections.append(seen)
        return scene

    def _lying_in(self, place: Place) -> list[Any]:
        inside = [body for body in self._bodies if place.contains(*self._physics.position_m(body)[:2])]
        gripped = self._physics.gripped() if inside and self._physics.fingers_blocked else None
        return [self._physics.pose(body) for body in inside if body != gripped]

    def _judged(self, ended: moves.MoveEnded, seconds: float) -> Trial:
        for _ in range(_SETTLING_TICKS):
            self._tick()
        level = [pose for pose in self._lying_in(self._planner.cell.places[self._target]) if pose[2, 2] > 0.995]
        seated = any(pose[2, 3] < PROUD_M / 3 for pose in level)
        return Trial(ended, bool(level), seated, self._peak_grip_n, self._peak_push_n, seconds)
