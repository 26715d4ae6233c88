"""The motion service on a real nats-server, driving the emulator. Physics and camera are ideal, and the test's."""

import asyncio
import math
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

from kitter.example import EXAMPLE_FOLDER, gearbox
from kitter.launch.launcher import launch
from kitter.launch.ports import own_loopback_host
from kitter.robot.shape import STROKE_M
from kitter.settings import Settings
from kitter.simulation.layout import simulated_cell
from kitter.simulation.ur import Controller, serving
from kitter.tasks.templates import read_templates
from kitter.tasks.transfer import transfer
from kitter.v1.events_pb2 import Event, PartRequested
from kitter.v1.motion_pb2 import GetRobotRequest, ResumeRequest
from kitter.v1.perception_pb2 import ZONE_CLEAR, ZONE_HAND, Detection, PlaceScene, Scene
from kitter.v1.transfer_pb2 import Workpiece
from kitter_cli.cells import write_cell

RATE = 8
PART, BIN, SIZE_M = "input-shaft", "bin-input-shaft", (0.07, 0.02, 0.02)
TASK = transfer("deliver", Workpiece(name=PART, size_m=SIZE_M), read_templates(EXAMPLE_FOLDER / "templates"))


@dataclass(eq=False)
class Shaft:
    x_m: float
    y_m: float
    yaw_rad: float


class Rig:
    def __init__(self, cell, runtime):
        self.cell, self.runtime, self.motion = cell, runtime, runtime.client.motion
        self.controller = Controller(cell.robot.kinematics, cell.robot.home_rad)
        self.ports = AsyncExitStack()
        self.shafts, self.held = [], None
        self.hands, self.camera_frozen, self.slippery_grasps, self.push_rad = set(), False, 0, 0.0
        self.tool_m, self.top_speed_m_s = np.zeros(3), 0.0
        self.events, self.epoch = [], ""
        self.lay(BIN, -0.04, 0.0, 1.2)
        self.lay(BIN, 0.04, 0.01, -1.3)

    def lay(self, place, x_m=0.0, y_m=0.0, yaw_rad=0.0):
        centre_m = self.cell.places[place].centre_m
        self.shafts.append(Shaft(centre_m[0] + x_m, centre_m[1] + y_m, yaw_rad))

    def lying_in(self, place):
        return [shaft for shaft in self.shafts if self.cell.places[place].contains(shaft.x_m, shaft.y_m)]

    def logged(self, kind):
        return [getattr(event, kind) for event in self.events if event.HasField(kind)]

    async def plug_in(self):
        await self.ports.enter_async_context(serving(self.controller, self.cell.robot.address))

    async def status(self):
        return await self.motion.GetRobot(GetRobotRequest(), wait_for_ready=True, timeout=60)

    async def resume(self):
        async with asyncio.timeout(60):
            while not (status := await self.status()).HasField("arm"):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        self.epoch = (await self.motion.Resume(ResumeRequest(hold_id=status.hold_id))).epoch

    async def request(self, **changes):
        fields = {"part": PART, "source": BIN, "target": "slot-1", "task": TASK, "epoch": self.epoch, "life_s": 300}
        return await self.runtime.log.publish(Event(part_requested=PartRequested(**fields | changes)))

    async def outcome(self, request):
        return await self.until(lambda: next((e for e in self.logged("move_ended") if e.request_id == request.id), 0))

    async def carry(self, **changes):
        return await self.outcome(await self.request(**changes))

    async def under_way(self, speed_share=0.08):
        """A request whose arm has just set off, so slowly that it has seconds to go."""
        task = type(TASK)()
        task.CopyFrom(TASK)
        task.actions[0].speed_share = speed_share
        request = await self.request(task=task)
        await self.until(lambda: self.logged("move_started") and self.controller.moving)
        return request

    async def stands_still(self):
        await self.until(lambda: not self.controller.moving)
        before_rad = self.controller.joints_rad
        await asyncio.sleep(0.3)
        return np.allclose(before_rad, self.controller.joints_rad, atol=1e-9)

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not (result := condition()):  # noqa: ASYNC110
                await asyncio.sleep(0.005)
        return result

    async def run_log(self):
        async for event in self.runtime.log.follow():
            self.events.append(event)

    async def run_plant(self):
        """Its time never jumps, so that a busy machine slows the arm and no test misses a moment."""
        arm, time_s, opening_m = self.cell.robot.kinematics, 0.0, STROKE_M
        while True:
            time_s += 0.004 * RATE
            joints_rad, speeds_rad_s, target_m, _ = self.controller.targets(time_s)
            pose, soon = arm.tool_pose([joints_rad, joints_rad + 1e-4 * speeds_rad_s])
            self.tool_m = pose[:3, 3]
            self.top_speed_m_s = max(self.top_speed_m_s, np.linalg.norm(soon[:3, 3] - self.tool_m) / 1e-4)
            yaw_rad = math.atan2(pose[1, 0], pose[0, 0])
            if self.held and target_m > SIZE_M[1] + 0.001:
                self.shafts.append(Shaft(*self.tool_m[:2], yaw_rad))
                self.held = None
            elif not self.held and target_m < SIZE_M[1] <= opening_m:
                self._close_on(yaw_rad)
            opening_m = SIZE_M[1] if self.held else target_m
            self.controller.sense(time_s, joints_rad + self.push_rad, opening_m, bool(self.held))
            await asyncio.sleep(0.004)

    def _close_on(self, yaw_rad):
        self.slippery_grasps -= 1
        for shaft in self.shafts:
            between = math.dist(self.tool_m, (shaft.x_m, shaft.y_m, 0)) < 0.005
            if between and abs(math.sin(shaft.yaw_rad - yaw_rad)) < 0.05 and self.slippery_grasps < 0:
                self.held = shaft
                self.shafts.remove(shaft)

    async def run_camera(self):
        while True:
            if not self.camera_frozen:
                scene = Scene(places={name: self._picture(name) for name in self.cell.places})
            await self.runtime.live.publish("scene", scene)
            await asyncio.sleep(0.03)

    def _picture(self, name):
        visible = name not in self.hands and math.dist(self.tool_m[:2], self.cell.places[name].centre_m[:2]) > 0.12
        return PlaceScene(
            frame_time_s=self.runtime.clock.now_s(),
            visible=visible,
            zone=ZONE_HAND if name in self.hands else ZONE_CLEAR,
            detections=[Detection(part=PART, score=0.9, **vars(shaft)) for shaft in self.lying_in(name) if visible],
        )


@pytest.fixture
async def held_rig(own_home):
    cell = simulated_cell([gearbox()], own_loopback_host(), RATE)
    settings = Settings(home=own_home, clock_rate=RATE)
    async with AsyncExitStack() as stack:
        runtime = await stack.enter_async_context(
            launch(settings, ["motion"], "simulated", partial(write_cell, cell=cell))
        )
        rig = Rig(cell, runtime)
        stack.push_async_callback(rig.ports.aclose)
        for loop in (rig.run_log, rig.run_plant, rig.run_camera):
            stack.callback(asyncio.create_task(loop()).cancel)
        await rig.plug_in()
        yield rig


@pytest.fixture
async def rig(held_rig):
    await held_rig.resume()
    return held_rig
