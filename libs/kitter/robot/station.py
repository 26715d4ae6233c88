"""Answer each request with one outcome, in order and at most once, and park the arm between them."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from typing import NoReturn

from kitter.errors import NotFound, Refused
from kitter.robot.admission import Errand, admit
from kitter.robot.faults import Halted, MoveFailed, RobotError
from kitter.robot.mover import Mover
from kitter.robot.owner import Owner, Post
from kitter.robot.performance import Performance
from kitter.robot.recorded import Recorded
from kitter.robot.requests import Journey, Request, cancellation
from kitter.runtime import trace
from kitter.runtime.clock import Clock
from kitter.v1 import moves_pb2 as moves
from kitter.v1.events_pb2 import Event
from kitter.v1.transfer_pb2 import STANDING_UNAPPROVED

MOST_WAITING = 100
_PARK_AGAIN_S = 0.05
"""Real seconds between tries while a hand is in the way."""


class Station:
    def __init__(self, owner: Owner, clock: Clock, post: Post, recorded: dict[str, Recorded]) -> None:
        self.recorded = recorded
        self.under_way: Request | None = None
        self._owner = owner
        self._clock = clock
        self._post = post
        self._waiting: deque[Request] = deque()
        self._open: dict[str, Request] = {}
        self._outcomes: dict[str, bytes] = {}
        """Of every request that has ended. As bytes and without their tasks, a year's fit in memory."""
        self._wake = asyncio.Event()
        self._stays_in_epoch = ""
        self._refill_in_epoch = ""

    def remember(self, outcomes: Iterable[moves.MoveEnded]) -> None:
        for ended in outcomes:
            brief = moves.MoveEnded(outcome=ended.outcome, fault=ended.fault, detail=ended.detail)
            self._outcomes[ended.request_id] = brief.SerializeToString()

    def submit(self, request: Request) -> Request:
        """Returns the request to follow, which is an earlier one if this id has come before."""
        with suppress(NotFound):
            return self.find(request.id)
        self._open[request.id] = request
        self._waiting.append(request)
        request.tell(0, "Waiting for its turn")
        self._wake.set()
        return request

    def check_room(self) -> None:
        if len(self._waiting) >= MOST_WAITING:
            raise Refused(f"{MOST_WAITING} requests are waiting already.")

    def find(self, request_id: str) -> Request:
        if request_id in self._open:
            return self._open[request_id]
        if request_id not in self._outcomes:
            raise NotFound(f"motion knows of no request {request_id!r}")
        ended, past = moves.MoveEnded.FromString(self._outcomes[request_id]), Request(request_id, "", 0, 0, Journey())
        ended.request_id = request_id
        past.tell(0, "Ended earlier", ended)
        return past

    def cancel(self, request: Request) -> None:
        if request in self._waiting:
            self._waiting.remove(request)
            ended = moves.MoveEnded(outcome=moves.OUTCOME_REFUSED, fault=moves.FAULT_CANCELLED, request_id=request.id)
            ended.detail = str(cancellation())
            self._end(request, ended)
        elif request is self.under_way and self._owner.mover:
            self._owner.mover.driver.interruption = cancellation()

    async def park_for_refill(self) -> None:
        """Returns once the robot is held, for whatever reason."""
        epoch = self._refill_in_epoch = self._owner.epoch
        self._wake.set()
        while epoch and self._owner.epoch == epoch:  # noqa: ASYNC110  A hold can come from anywhere.
            await asyncio.sleep(_PARK_AGAIN_S)

    def activity(self) -> str:
        mover, work = self._owner.mover, self.under_way and self.under_way.work
        if not self._owner.epoch or mover is None:
            return "Held"
        if place := mover.driver.waiting_for:
            return f"Waiting until {place} is seen clear of hands"
        if isinstance(work, Errand):
            return f"Carrying {work.part} from {work.source} to {work.target}" if work.target else f"At {work.source}"
        if work or self._stays:
            return "Going to a pose" if work else "Standing where it was sent"
        return "Parking for a refill" if self._refilling else "Idle" if mover.parked else "Parking"

    async def work(self) -> NoReturn:
        while True:
            self._wake.clear()
            async with self._owner.working:
                if self._waiting and not self._refilling:
                    await self._answer(self._waiting.popleft())
                    continue
                await self._park()
            if not self._waiting or self._refilling:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_PARK_AGAIN_S):
                        await self._wake.wait()

    @property
    def _refilling(self) -> bool:
        return bool(self._owner.epoch) and self._refill_in_epoch == self._owner.epoch

    @property
    def _stays(self) -> bool:
        return self._stays_in_epoch == self._owner.epoch and not self._refilling

    async def _answer(self, request: Request) -> None:
        trace.adopt(request.trace)
        epoch, mover, performance = self._owner.epoch, self._owner.mover, None
        ended = moves.MoveEnded(request_id=request.id, outcome=moves.OUTCOME_DONE)
        failure: RobotError | None = None
        try:
            request.check(epoch, self._clock.now_s())
            assert mover is not None
            self.under_way, mover.driver.interruption = request, None
            if isinstance(request.work, Errand):
                performance = await self._prepared(request, request.work, mover)
                await self._start(request, mover, ended)
                await performance.perform()
            else:
                await self._travel(request, request.work, mover, ended)
        except RobotError as error:
            failure = error
        self.under_way = None
        if mover:
            mover.driver.interruption = None
        if performance and ended.started_at_s:
            ended.MergeFrom(performance.report())
        if failure:
            ended.outcome = moves.OUTCOME_FAILED if ended.started_at_s else moves.OUTCOME_REFUSED
            ended.fault, ended.detail = failure.fault, str(failure)
        if isinstance(failure, Halted):
            self._hold_unless_held(failure, epoch)
        self._end(request, ended)
        if performance and not failure:
            await self._quietly(performance.retreat(), epoch)

    def _end(self, request: Request, ended: moves.MoveEnded) -> None:
        def logged(_: object) -> None:
            self.remember([ended])
            del self._open[request.id]
            request.tell(0, ended.detail or "Done", ended)

        self._post(Event(move_ended=ended, trace=request.trace)).add_done_callback(logged)

    async def _prepared(self, request: Request, errand: Errand, mover: Mover) -> Performance:
        if errand.task.standing == STANDING_UNAPPROVED:
            raise MoveFailed(moves.FAULT_UNAPPROVED, "The task was transferred, and no person has approved it.")
        visits = admit(errand, mover.planner.cell, self.recorded)
        performance = Performance(errand, visits, mover, self._owner.sight, self._clock, request.tell)
        await performance.prepare(request.made_s + request.life_s)
        return performance

    async def _travel(self, request: Request, journey: Journey, mover: Mover, ended: moves.MoveEnded) -> None:
        pose, planner = journey.base_tform_tool, mover.planner
        if pose is not None:  # Even if it is refused, the next pose is better reached from here than from home.
            self._stays_in_epoch = self._owner.epoch
        goal_rad = planner.home_rad if pose is None else planner.reach(pose)
        await asyncio.to_thread(planner.travel, mover.driver.joints_rad, goal_rad, mover.load, journey.speed_share)
        await self._start(request, mover, ended)
        await mover.travel(goal_rad, journey.speed_share)

    async def _start(self, request: Request, mover: Mover, ended: moves.MoveEnded) -> None:
        """From here on, this id can never move the arm again."""
        request.check(self._owner.epoch, self._clock.now_s())
        mover.driver.heed()
        started, work = moves.MoveStarted(request_id=request.id), request.work
        if isinstance(work, Errand):
            started.MergeFrom(moves.MoveStarted(part=work.part, source=work.source, target=work.target, task=work.task))
        if isinstance(work, Errand) or work.base_tform_tool is None:
            self._stays_in_epoch = ""
        ended.started_at_s = self._clock.now_s()
        await self._post(Event(move_started=started, trace=request.trace))
        mover.driver.heed()
        request.check(self._owner.epoch, self._clock.now_s())  # A log that was full may have kept it for long.

    async def _park(self) -> None:
        """A request does not wait behind it: the arm brakes, and goes on from there."""
        epoch, mover = self._owner.epoch, self._owner.mover
        if not epoch or mover is None or self._stays:
            return
        await self._quietly(mover.park(0.0, wanted=lambda: self._refilling or not self._waiting), epoch)
        if mover.parked and self._refilling:
            advice = "Resume when every hand is out of the cell."
            self._hold_unless_held(Halted(moves.FAULT_REFILLING, f"The arm is parked for refilling. {advice}"), epoch)

    async def _quietly(self, motion: Awaitable[None], epoch: str) -> None:
        """For a motion that no request waits for. If a hand is in its way, parking is tried again later."""
        try:
            await motion
        except MoveFailed as failure:
            if failure.fault != moves.FAULT_ZONE_NOT_CLEAR:
                advice = "Move the arm nearer its home on the pendant, then resume."
                self._hold_unless_held(Halted(failure.fault, f"The arm cannot park. {failure} {advice}"), epoch)
        except Halted as cause:
            self._hold_unless_held(cause, epoch)

    def _hold_unless_held(self, cause: Halted, epoch: str) -> None:
        if self._owner.epoch == epoch:
            self._owner.hold(cause)
