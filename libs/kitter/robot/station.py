"""The robot as the cell knows it: held or in an epoch, and answering each request with one outcome."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NoReturn

from kitter.cell.file import Cell
from kitter.errors import Refused
from kitter.robot.admission import admit
from kitter.robot.delivery import Delivery
from kitter.robot.driver import Driver
from kitter.robot.faults import Halted, MoveFailed, RobotError
from kitter.robot.gripper import Gripper
from kitter.robot.link import open_link
from kitter.robot.mover import Mover
from kitter.robot.planning import Planner
from kitter.robot.sight import Sight
from kitter.runtime.clock import Clock
from kitter.v1 import moves_pb2
from kitter.v1.events_pb2 import Event
from kitter.v1.motion_pb2 import Arm, GetRobotResponse

Post = Callable[[Event], Awaitable[object]]
"""Puts an event in line for the log at once. Awaiting the result waits until it is there."""

_RECONNECT_S = 0.5
_LINK_WITHIN_S = 3.0
_NEXT_REQUEST_S = 0.1
"""Real seconds that the arm waits for a request before it parks."""


class Station:
    def __init__(self, cell: Cell, clock: Clock, post: Post) -> None:
        self.sight = Sight(cell, clock)
        self.requests: asyncio.Queue[Event] = asyncio.Queue()
        self._cell = cell
        self._clock = clock
        self._post = post
        self._planner = Planner(cell)
        self._driver: Driver | None = None
        self._gripper: Gripper | None = None
        self._mover: Mover | None = None
        self._link_problem = "There is no link to the robot's controller yet."
        self._resuming = False
        self._epoch = ""
        self._hold = Event()
        self._request = Event()
        self.hold(
            Halted(moves_pb2.FAULT_STARTED, "Motion has just started. Check that the cell is clear, then resume.")
        )

    def hold(self, cause: Halted) -> None:
        """Stop at once. The new hold has its own id, so no resume that was meant for an earlier one can end it."""
        if self._driver and (self._epoch or self._resuming):
            self._driver.halt(cause)
            self._driver = None
        self._epoch = ""
        self._hold = Event(id=uuid.uuid4().hex, robot_held=moves_pb2.RobotHeld(fault=cause.fault, detail=str(cause)))
        self._post(self._hold)

    async def resume(self, hold_id: str) -> str:
        """Returns the new epoch, once it is in the log."""
        self._check_hold(hold_id)
        if self._resuming:
            raise Refused("The robot is being resumed already.")
        self._resuming = True
        try:
            self._mover = await self._take_control(hold_id)
        except Halted as cause:
            raise Refused(str(cause)) from cause
        finally:
            self._resuming = False
        epoch = self._epoch = uuid.uuid4().hex
        self._hold = Event()
        await self._post(Event(robot_resumed=moves_pb2.RobotResumed(epoch=epoch)))
        return epoch

    def arm(self) -> Arm | None:
        if self._driver is None:
            return None
        reading, held_size_m = self._driver.reading, self._mover.held_size_m if self._mover else ()
        return Arm(time_s=reading.read_s * self._clock.rate, joints_rad=reading.joints_rad, held_size_m=held_size_m)

    def status(self) -> GetRobotResponse:
        return GetRobotResponse(
            hold_id=self._hold.id,
            hold_reason=self._hold.robot_held.detail,
            epoch=self._epoch,
            request_id=self._request.id,
            activity=self._activity(),
            arm=self.arm(),
        )

    async def keep_linked(self) -> NoReturn:
        """A link lasts until the next hold. While held, it only reads."""
        while True:
            driver = None
            try:
                async with open_link(self._cell.robot.address) as link:
                    driver = self._driver = Driver(link, await link.read(), self.sight, self._clock)
                    await driver.supervise()
            except Halted as cause:
                self._driver, self._link_problem = None, str(cause)
                if driver is None:
                    await asyncio.sleep(_RECONNECT_S)
                elif self._epoch:
                    self.hold(cause)

    async def work(self) -> NoReturn:
        """Answer the requests in order, and park between them."""
        while True:
            try:
                request = await asyncio.wait_for(self.requests.get(), _NEXT_REQUEST_S)
            except TimeoutError:
                await self._park()
            else:
                await self._post(Event(move_ended=await self._answer(request)))

    async def _take_control(self, hold_id: str) -> Mover:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINK_WITHIN_S):
                while self._driver is None or self._request.id:  # noqa: ASYNC110  Either ends within moments.
                    await asyncio.sleep(0.02)
        if (driver := self._driver) is None:
            raise Refused(self._link_problem)
        if stop := driver.safety_stop():
            raise stop
        if self._gripper:
            self._gripper.close()
        self._gripper = gripper = await Gripper.connect(self._cell.robot.address)
        if await gripper.holds():
            raise Refused("The gripper holds a part. Take it out, then resume.")
        self._check_hold(hold_id)
        try:
            await driver.engage()
            await gripper.activate()
            driver.check()
        except Halted as cause:
            driver.halt(cause)
            self._driver = None if self._driver is driver else self._driver
            raise
        self._check_hold(hold_id)
        for place in self._cell.places_of("bin") | self._cell.places_of("slot"):
            self.sight.forget(place)
        return Mover(self._cell, self._planner, driver, gripper)

    def _check_hold(self, hold_id: str) -> None:
        if self._epoch:
            raise Refused("The robot is not held.")
        if hold_id != self._hold.id:
            raise Refused(f"The robot is now held for another reason. {self._hold.robot_held.detail}")

    async def _answer(self, event: Event) -> moves_pb2.MoveEnded:
        ended = moves_pb2.MoveEnded(request_id=event.id, outcome=moves_pb2.OUTCOME_REFUSED)
        request, mover, epoch, delivery = event.part_requested, self._mover, self._epoch, None
        try:
            admit(event, self._cell, epoch, self._clock.now_s())
            assert mover is not None
            self._request, delivery = event, Delivery(request, self._cell, mover, self.sight, self._clock)
            await delivery.prepare(event.time_s + request.life_s)
            admit(event, self._cell, self._epoch, self._clock.now_s())
            await self._post(Event(move_started=moves_pb2.MoveStarted(request_id=event.id)))
            ended.outcome = moves_pb2.OUTCOME_FAILED
            await delivery.perform()
        except RobotError as failure:
            ended.fault, ended.detail = failure.fault, str(failure)
            if isinstance(failure, Halted):
                self._hold_unless_held(failure, epoch)
        finally:
            self._request = Event()
        if delivery and delivery.released_at_s is not None:
            return moves_pb2.MoveEnded(
                request_id=event.id, outcome=moves_pb2.OUTCOME_DELIVERED, released_at_s=delivery.released_at_s
            )
        return ended

    async def _park(self) -> None:
        if not (epoch := self._epoch) or self._mover is None:
            return
        try:
            await self._mover.park(patience_s=0.0)  # A request must not wait behind it for a hand.
        except MoveFailed as failure:
            if failure.fault != moves_pb2.FAULT_ZONE_NOT_CLEAR:
                advice = "Move the arm nearer its home on the pendant, then resume."
                self._hold_unless_held(Halted(failure.fault, f"The arm cannot park. {failure} {advice}"), epoch)
        except Halted as cause:
            self._hold_unless_held(cause, epoch)

    def _hold_unless_held(self, cause: Halted, epoch: str) -> None:
        if self._epoch == epoch:
            self.hold(cause)

    def _activity(self) -> str:
        if not self._epoch or self._mover is None:
            return "Held"
        if place := self._mover.driver.waiting_for:
            return f"Waiting until {place} is seen clear of hands"
        if self._request.id:
            request = self._request.part_requested
            return f"Carrying {request.part} from {request.source} to {request.target}"
        return "Idle" if self._mover.parked else "Parking"
