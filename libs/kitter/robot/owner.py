"""The robot's one owner: it keeps the link, and is either held or in an epoch."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from typing import NoReturn

from kitter.errors import Refused
from kitter.robot.collision import Load
from kitter.robot.control import fitness
from kitter.robot.control.dashboard import identify
from kitter.robot.control.driver import ARRIVED_RAD, Driver
from kitter.robot.control.gripper import Gripper, GripperSocket, inactive
from kitter.robot.control.link import open_link
from kitter.robot.faults import Halted
from kitter.robot.mover import Mover
from kitter.robot.planning import Planner
from kitter.robot.recorded import Recorded
from kitter.robot.shape import STROKE_M
from kitter.robot.sight import Sight
from kitter.runtime.clock import Clock
from kitter.v1 import moves_pb2 as moves
from kitter.v1.events_pb2 import Event
from kitter.v1.motion_pb2 import Arm

Post = Callable[[Event], asyncio.Future[None]]
"""Puts an event in line for the log at once. Awaiting the result waits until it is there."""

_RECONNECT_S = 0.5
_LINK_WITHIN_S = 3.0
_READINGS_AT_REST = 10
_READINGS_TO_AGREE = 50
"""The controller's reports take a moment to show a new tool."""


class Owner:
    def __init__(
        self, planner: Planner, clock: Clock, post: Post, leased: Callable[[], bool], *, simulated: bool
    ) -> None:
        self.planner = planner
        self.sight = Sight(planner.cell, clock)
        self.epoch = ""
        self.hold_in_force = Event()
        self.driver: Driver | None = None
        self.mover: Mover | None = None
        """That of the present epoch, or of the last."""
        self.working = asyncio.Lock()
        """Held by whoever uses the mover, so that no epoch opens before the work of the last has ended."""
        self._robot = planner.cell.robot
        self._clock = clock
        self._post = post
        self._leased = leased
        self._simulated = simulated
        self._gripper: Gripper | None = None
        self._link_problem = "There is no link to the robot's controller yet."
        self._recovering = False
        self.hold(Halted(moves.FAULT_STARTED, "Motion has just started. Check that the cell is clear, then resume."))

    def hold(self, cause: Halted) -> None:
        """Stop at once. The new hold has its own id, so no resume that was meant for an earlier one can end it."""
        if self.driver and (self.epoch or self._recovering):
            self.driver.halt(cause)
            self.driver = None
        self.epoch = ""
        self.hold_in_force = Event(
            id=uuid.uuid4().hex, robot_held=moves.RobotHeld(fault=cause.fault, detail=str(cause))
        )
        self._post(self.hold_in_force)

    async def resume(self, hold_id: str) -> str:
        """Returns the new epoch, once it is in the log."""
        async with self._recovery(hold_id) as (driver, gripper):
            self.mover = await self._take_control(hold_id, driver, gripper)
        epoch = self.epoch = uuid.uuid4().hex
        self.hold_in_force = Event()
        await self._post(Event(robot_resumed=moves.RobotResumed(epoch=epoch)))
        return epoch

    async def open_gripper(self, hold_id: str) -> None:
        async with self._recovery(hold_id) as (_, gripper):
            if not await gripper.is_active():
                raise inactive()
            self._check_hold(hold_id)
            await gripper.move(STROKE_M)
            if self.mover:
                self.mover.load = Load()

    async def standing_pose(self) -> Recorded:
        try:
            driver, gripper = await self._linked()
            before_rad = driver.joints_rad
            for _ in range(_READINGS_AT_REST):
                await driver.tick()
            opening_m = await gripper.opening_m()
        except Halted as cause:
            raise Refused(str(cause)) from cause
        if abs(driver.joints_rad - before_rad).max() > ARRIVED_RAD:
            raise Refused("The arm is moving. Let it come to rest.")
        return Recorded.model_validate({"joints_rad": driver.reading.joints_rad, "opening_m": round(opening_m, 4)})

    async def _linked(self) -> tuple[Driver, Gripper]:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINK_WITHIN_S):
                while self.driver is None:  # noqa: ASYNC110  A new link is there within moments, or not at all.
                    await asyncio.sleep(0.02)
        if self.driver is None or self._gripper is None:
            raise Halted(moves.FAULT_LINK_LOST, self._link_problem)
        return self.driver, self._gripper

    def arm(self) -> Arm | None:
        if self.driver is None:
            return None
        reading, held_size_m = self.driver.reading, self.mover.load.size_m if self.mover else ()
        return Arm(time_s=reading.read_s * self._clock.rate, joints_rad=reading.joints_rad, held_size_m=held_size_m)

    async def keep_linked(self) -> NoReturn:
        """A link lasts until the next hold. While held, it only reads."""
        while True:
            driver = None
            try:
                with closing(GripperSocket(self._robot.address)) as socket:
                    async with open_link(self._robot.address) as link:
                        driver = Driver(link, await link.read(), self.sight, self._clock, self._leased)
                        self.driver, self._gripper = driver, Gripper(socket.ask, driver.tick)
                        await driver.supervise()
            except Halted as cause:
                self.driver = None
                if driver is None:
                    self._link_problem = str(cause)
                    await asyncio.sleep(_RECONNECT_S)
                elif self.epoch:
                    self.hold(cause)

    @asynccontextmanager
    async def _recovery(self, hold_id: str) -> AsyncIterator[tuple[Driver, Gripper]]:
        """One step at a time. What stands in its way becomes the hold, so the screen says what to do next."""
        self._check_hold(hold_id)
        if self._recovering:
            raise Refused("The robot is being resumed already.")
        self._recovering = True
        try:
            async with self.working:
                yield await self._linked()
        except Halted as cause:
            self._recovering = False
            if hold_id == self.hold_in_force.id and str(cause) != self.hold_in_force.robot_held.detail:
                self.hold(cause)
            raise Refused(str(cause)) from cause
        finally:
            self._recovering = False

    async def _take_control(self, hold_id: str, driver: Driver, gripper: Gripper) -> Mover:
        robot, shown = self._robot, self.hold_in_force.robot_held.fault
        identity = await identify(robot.address)
        if self._simulated and not identity.emulated:
            raise Halted(moves.FAULT_WRONG_ROBOT, f"This cell is simulated, and {robot.address} is not its emulator.")
        if identity.emulated and not self._simulated:
            raise Halted(moves.FAULT_WRONG_ROBOT, f"This cell is real, and {robot.address} is kitter's emulator.")
        if cause := fitness.another_robot(identity, robot) or fitness.safety_stop(driver.reading):
            raise cause
        if cause := fitness.power_off(driver.reading) or fitness.local_mode(identity):
            raise cause
        if not (active := await gripper.is_active()) and shown != moves.FAULT_GRIPPER_INACTIVE:
            raise inactive()  # Only a resume that names this hold is a person's word that it is empty.
        if active and await gripper.holds():
            advice = "Take it out, or take hold of it and open the gripper. Then resume."
            raise Halted(moves.FAULT_PART_IN_GRIPPER, f"The gripper holds a part. {advice}")
        self._check_hold(hold_id)
        try:
            await self._engage(driver)
            if not active:
                await gripper.activate()
            opening_m = await gripper.opening_m()
            driver.check()
        except BaseException as cause:
            driver.halt(cause if isinstance(cause, Halted) else Halted(moves.FAULT_STOPPED, "Resuming was given up."))
            self.driver = None if self.driver is driver else self.driver
            raise
        self._check_hold(hold_id)
        self.sight.forget_all()
        return Mover(self.planner, driver, gripper, Load(opening_m))

    async def _engage(self, driver: Driver) -> None:
        await driver.engage(self._robot.tool_length_m)
        for _ in range(_READINGS_TO_AGREE):
            if not (cause := fitness.other_kinematics(driver.reading, self._robot)):
                return driver.tare()
            await driver.tick()
        assert cause is not None
        raise cause

    def _check_hold(self, hold_id: str) -> None:
        if self.epoch:
            raise Refused("The robot is not held.")
        if hold_id != self.hold_in_force.id:
            raise Refused(f"The robot is now held for another reason. {self.hold_in_force.robot_held.detail}")
