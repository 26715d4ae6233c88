"""The motion service on a real nats-server, driving the emulator. Physics and camera are ideal, and the rig's own."""

import asyncio
import math
import time
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from kitter.errors import Refused
from kitter.example import gearbox
from kitter.launch.launcher import launch
from kitter.launch.ports import own_loopback_host
from kitter.launch.running import find_running
from kitter.robot.shape import STROKE_M
from kitter.settings import Settings
from kitter.simulation.layout import simulated_cell
from kitter.simulation.ur import Controller, serving
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.events_pb2 import Event, PartRequested
from kitter.v1.motion_pb2 import GetRobotRequest, ResumeRequest, StopRequest
from kitter.v1.perception_pb2 import ZONE_CLEAR, ZONE_HAND, Detection, PlaceScene, Scene
from kitter_cli.cells import write_cell

PART, BIN, SIZE_M = "input-shaft", "bin-input-shaft", (0.07, 0.02, 0.02)
_TICK_REAL_S = 0.004


def action(primitive, site, **values):
    primitive, site = pb.Primitive.Value(f"PRIMITIVE_{primitive.upper()}"), pb.Site.Value(f"SITE_{site.upper()}")
    return pb.Action(primitive=primitive, site=site, **{"speed_share": 1} | values)


def task_of(*actions, size_m=SIZE_M, **fields):
    return pb.Task(skill="test", workpiece=pb.Workpiece(name=PART, size_m=size_m), actions=actions, **fields)


def taking(opening_m=0.038, force_n=40):
    return [
        action("move", "source", height_m=0.1),
        action("surround", "source", height_m=0.002, opening_m=opening_m),
        action("grasp", "source", force_n=force_n),
        action("lift", "source", height_m=0.1),
        action("move", "target", height_m=0.1),
    ]


def delivery(size_m=SIZE_M, force_n=40, **fields):
    opening_m = size_m[1] + 0.018
    putting = [
        action("insert", "target", height_m=0.003, speed_share=0.8),
        action("release", "target", opening_m=opening_m),
        action("lift", "target", height_m=0.1),
    ]
    return task_of(*taking(opening_m, force_n), *putting, size_m=size_m, **fields)


def cell_for(rate=1, **robot):
    cell = simulated_cell([gearbox()], own_loopback_host(), rate)
    return cell.model_copy(update={"robot": cell.robot.model_copy(update=robot)})


@dataclass(eq=False)
class Shaft:
    x_m: float
    y_m: float
    yaw_rad: float


class Rig:
    def __init__(self, cell, runtime):
        robot = cell.robot
        self.cell, self.runtime, self.motion = cell, runtime, runtime.client.motion
        self.controller = Controller(robot.kinematics, robot.home_rad, e_series=robot.model == "ur5e")
        self.ports, self.cable = AsyncExitStack(), None
        self.tool_m, self.events, self.epoch = np.zeros(3), [], ""
        self._tidy()

    def _tidy(self):
        self.shafts, self.held, self.slippery_grasps = [], None, 0
        self.hands, self.camera_frozen = set(), False
        self.push_rad, self.floor_m, self.torque_nm, self.top_speed_m_s = 0.0, 0.0, 0.0, 0.0
        self.lay(BIN, -0.04, 0.0, 1.2)
        self.lay(BIN, 0.04, 0.01, -1.3)

    async def reset(self):
        """Back to a held robot at home with a full bin, whatever the last test left."""
        controller = self.controller
        await self.status()
        await self.motion.Stop(StopRequest())
        hold_id = (await self.status()).hold_id
        await self.until(lambda: any(event.id == hold_id for event in self.events))
        await self.until(lambda: len(self.logged("move_ended")) >= len(self.logged("move_started")))
        self._tidy()
        self.cable.cut, controller.remote, controller.slider = False, True, 1.0
        controller.stop_program()
        controller.release_emergency_stop()
        controller.power_on()
        controller.gripper.answer("SET ACT 1 POS 0 SPE 255 GTO 1", controller.time_s)
        controller.guide_to(self.cell.robot.home_rad)
        await self.until(lambda: controller.gripper.opening_m == STROKE_M)
        self._tidy()
        self.events.clear()

    def lay(self, place, x_m=0.0, y_m=0.0, yaw_rad=0.0):
        centre_m = self.cell.places[place].centre_m
        self.shafts.append(Shaft(centre_m[0] + x_m, centre_m[1] + y_m, yaw_rad))

    def lying_in(self, place):
        return [shaft for shaft in self.shafts if self.cell.places[place].contains(shaft.x_m, shaft.y_m)]

    def logged(self, kind):
        return [getattr(event, kind) for event in self.events if event.HasField(kind)]

    @property
    def pid(self):
        return find_running(self.runtime.home).pids["motion"]

    @property
    def is_home(self):
        return np.allclose(self.controller.joints_rad, self.cell.robot.home_rad, atol=0.002)

    async def plug_in(self):
        self.cable = await self.ports.enter_async_context(serving(self.controller, self.cell.robot.address))

    async def status(self):
        return await self.motion.GetRobot(GetRobotRequest(), wait_for_ready=True, timeout=60)

    async def linked(self):
        asked_s = self.runtime.clock.now_s()
        async with asyncio.timeout(60):
            while (status := await self.status()).arm.time_s < asked_s:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        return status

    async def resume(self):
        self.epoch = (await self.motion.Resume(ResumeRequest(hold_id=(await self.linked()).hold_id), timeout=60)).epoch

    async def refusal_to_resume(self):
        """The cause of the hold that is then in force."""
        try:
            await self.resume()
        except Refused:
            return (await self.status()).hold_fault
        return None

    async def request(self, **changes):
        fields = {"part": PART, "source": BIN, "target": "slot-1", "task": delivery(), "life_s": 300}
        asked = PartRequested(**fields | {"epoch": self.epoch} | changes)
        return await self.runtime.log.publish(Event(part_requested=asked))

    async def outcome(self, request):
        return await self.until(lambda: next((e for e in self.logged("move_ended") if e.request_id == request.id), 0))

    async def carry(self, **changes):
        return await self.outcome(await self.request(**changes))

    async def under_way(self, speed_share=0.08):
        """A request whose arm has just set off, so slowly that it has seconds to go."""
        task = delivery()
        task.actions[0].speed_share = speed_share
        request = await self.request(task=task)
        await self.until(lambda: self.controller.moving and request.id in str(self.logged("move_started")))
        return request

    async def stands_still(self):
        await self.until(lambda: not self.controller.moving)
        await asyncio.sleep(0.02)
        before_rad = self.controller.joints_rad
        await asyncio.sleep(0.2)
        return np.allclose(before_rad, self.controller.joints_rad, atol=1e-9)

    async def until(self, condition, every_s=0.005):
        async with asyncio.timeout(60):
            while not (result := condition()):  # noqa: ASYNC110
                await asyncio.sleep(every_s)
        return result

    async def run_log(self):
        async for event in self.runtime.log.follow():
            self.events.append(event)

    async def run_plant(self, on_time):
        """Unless it is `on_time`, its time never jumps: a busy machine slows the arm, and no test misses a moment."""
        arm, time_s, opening_m = self.cell.robot.kinematics, 0.0, STROKE_M
        while True:
            time_s = time.monotonic() if on_time else time_s + _TICK_REAL_S * self.runtime.clock.rate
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
            wrench = (0, 0, 5000 * max(self.floor_m - self.tool_m[2], 0), 0, 0, self.torque_nm)
            self.controller.sense(time_s, joints_rad + self.push_rad, opening_m, bool(self.held), wrench)
            await asyncio.sleep(_TICK_REAL_S)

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
            await asyncio.sleep(1 / 30)

    def _picture(self, name):
        visible = name not in self.hands and math.dist(self.tool_m[:2], self.cell.places[name].centre_m[:2]) > 0.12
        seen = partial(Detection, part=PART, score=0.9, sure=True)
        return PlaceScene(
            frame_time_s=self.runtime.clock.now_s(),
            visible=visible,
            zone=ZONE_HAND if name in self.hands else ZONE_CLEAR,
            detections=[seen(**vars(shaft), grasp_yaw_rad=shaft.yaw_rad) for shaft in self.lying_in(name) if visible],
        )


@asynccontextmanager
async def running_rig(home, cell, rate, *, on_time=False):
    async with AsyncExitStack() as stack:
        starting = launch(Settings(home=home, clock_rate=rate), ["motion"], "simulated", partial(write_cell, cell=cell))
        rig = Rig(cell, await stack.enter_async_context(starting))
        stack.push_async_callback(rig.ports.aclose)
        for loop in (rig.run_log(), rig.run_plant(on_time), rig.run_camera()):
            stack.callback(asyncio.create_task(loop).cancel)
        await rig.plug_in()
        yield rig
