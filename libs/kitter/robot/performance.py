"""Perform one task: by its actions, from what the cameras see, and with a way back from whatever goes wrong."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from kitter.robot.actions import Choreography
from kitter.robot.admission import Errand, Visit
from kitter.robot.control.driver import End
from kitter.robot.faults import Halted, MoveFailed
from kitter.robot.looking import Found, Lookout
from kitter.robot.mover import PATIENCE_S, Mover, Wanted, always
from kitter.robot.rehearsal import walk_through
from kitter.robot.sight import Sight
from kitter.robot.sites import Site
from kitter.runtime.clock import Clock
from kitter.v1 import moves_pb2 as moves
from kitter.v1 import transfer_pb2 as pb

GRASP_TRIES = 3
_SEATED_M = 0.002
_ENDS_ON_FORCE = (pb.PRIMITIVE_PUSH, pb.PRIMITIVE_PRESS)
_GOES_IN = (pb.PRIMITIVE_SURROUND, pb.PRIMITIVE_INSERT, pb.PRIMITIVE_PRESS)
_SLACK_M = 0.001


class Performance:
    """Call `prepare`, `perform` and `retreat` in turn. The first two raise `RobotError`."""

    def __init__(
        self,
        errand: Errand,
        visits: Sequence[Visit],
        mover: Mover,
        sight: Sight,
        clock: Clock,
        began: Callable[[int, str], None] = lambda number, words: None,
    ) -> None:
        """`began` hears of each action: its number in the task, and what it is for people."""
        self._errand, self._task = errand, errand.task
        self._mover, self._sight, self._clock, self._began = mover, sight, clock, began
        self._choreography = Choreography(mover.planner, errand)
        self._lookout = Lookout(errand.part, errand.task.workpiece.size_m, mover, sight, clock)
        last = visits[-1]
        self._retreat = last.actions[-1] if last.actions[-1].primitive == pb.PRIMITIVE_LIFT else None
        self._visits = [*visits[:-1], replace(last, actions=last.actions[: -1 if self._retreat else None])]
        self._lies_at: Site = visits[0].site
        self._put_down: Found | None = None
        self._released_at_s = 0.0
        self._pressed_to_m = float("inf")
        self._tries = 0
        self._reached_in = False
        mover.driver.peak_force_n = 0.0

    async def prepare(self, deadline_s: float) -> None:
        """Wait until the part and room for it are seen, and rehearse it all. The arm only gets out of the way."""
        self._require(self._task.initial, "before it starts")
        deadline_s = min(deadline_s, self._clock.now_s() + PATIENCE_S)
        first, *later = self._visits
        spots = [(await self._lookout.find(first, deadline_s, room=False)).spot]
        for visit in later:
            if visit.puts_down and visit.site != first.site:  # Its own place has room once the part has left it.
                spots.append((await self._lookout.find(visit, deadline_s, room=True)).spot)
            else:
                spots.append(spots[0] if visit.site == first.site else visit.site.middle)
        mover = self._mover
        walk = (mover.planner, self._errand, self._visits, spots, mover.driver.joints_rad, mover.load)
        await asyncio.to_thread(walk_through, *walk)

    async def perform(self) -> None:
        try:
            for visit in self._visits:
                await self._visit(visit)
        except MoveFailed as failure:
            if self._mover.load.size_m:
                await self._put_back(failure)
            raise
        self._require(self._task.final, "at its end")

    def report(self) -> moves.MoveEnded:
        """What there is to say of the run so far, with the outcome that it has if it has not failed."""
        delivered = self._released_at_s and self._lies_at.name == self._errand.target
        return moves.MoveEnded(
            outcome=moves.OUTCOME_DELIVERED if delivered else moves.OUTCOME_DONE,
            released_at_s=self._released_at_s if delivered else 0.0,
            task=self._task,
            grasp_tries=self._tries,
            peak_force_n=self._mover.driver.peak_force_n,
        )

    async def retreat(self) -> None:
        """The task's last lift, which its outcome does not wait for."""
        if self._retreat:
            site, mover = self._visits[-1].site, self._mover
            lift = self._choreography.segments(
                self._retreat, site.middle, site.z_m, mover.driver.joints_rad, mover.load
            )
            await mover.run(lift, patience_s=0.0)

    def _require(self, conditions: Sequence[pb.Condition.ValueType], when: str) -> None:
        """By what the arm has done and felt. Where the part lies at first, and room for it, `prepare` has to see."""
        at, errand = self._lies_at.name, self._errand
        holds = {
            pb.CONDITION_GRIPPER_EMPTY: not self._mover.load.size_m,
            pb.CONDITION_HELD: bool(self._mover.load.size_m),
            pb.CONDITION_AT_SOURCE: at == errand.source,
            pb.CONDITION_AT_TARGET: at == errand.target,
            pb.CONDITION_TARGET_FREE: at != errand.target,
            pb.CONDITION_SEATED: self._pressed_to_m <= self._task.seated_height_m + _SEATED_M,
        }
        for condition in conditions:
            if not holds.get(condition):
                name = pb.Condition.Name(condition) if condition in holds else "an unknown condition"
                words = name.removeprefix("CONDITION_").lower().replace("_", " ")
                raise MoveFailed(moves.FAULT_STATE_NOT_MET, f"The task needs '{words}' {when}, and that does not hold.")

    async def _visit(self, visit: Visit) -> None:
        """Begin again after a missed grasp, and for as long as the site is disturbed before the fingers get there."""
        deadline_s, misses = self._clock.now_s() + 2 * PATIENCE_S, 0
        while True:
            found, empty = await self._find(visit), not self._mover.load.size_m
            try:
                if await self._try(visit, found):
                    return
            except MoveFailed as failure:
                missed = failure.fault in (moves.FAULT_GRASP_MISSED, moves.FAULT_FORCE_LIMIT) and not self._reached_in
                if not (missed and empty and visit.first(pb.PRIMITIVE_GRASP)):
                    raise
                self._tries, misses = self._tries + 1, misses + 1
                if misses == GRASP_TRIES:
                    raise
                deadline_s = self._clock.now_s() + 2 * PATIENCE_S
            self._put_down = None
            self._forget(visit.site)
            if self._clock.now_s() > deadline_s:
                raise MoveFailed(moves.FAULT_ZONE_NOT_CLEAR, f"{visit.site.name} was disturbed each time the arm came.")

    async def _find(self, visit: Visit) -> Found:
        holding = bool(self._mover.load.size_m)
        if holding and not visit.puts_down:
            return Found(visit.site.middle)
        if not holding and visit.site != self._lies_at:
            return Found(visit.site.middle)
        if not holding and self._put_down:
            return self._put_down
        return await self._lookout.find(visit, self._clock.now_s() + PATIENCE_S, room=holding)

    async def _try(self, visit: Visit, found: Found) -> bool:
        """False if the site was disturbed before the fingers had got in."""
        self._reached_in = False
        surround, mover = visit.first(pb.PRIMITIVE_SURROUND), self._mover
        if surround and not mover.load.size_m and mover.is_high:
            await mover.gripper.start(surround.opening_m)  # On the way, which saves the time.
        for number, action in enumerate(visit.actions, start=visit.first_number):
            primitive = pb.Primitive.Name(action.primitive).removeprefix("PRIMITIVE_").capitalize()
            self._began(number if visit.first_number else 0, f"{primitive} at {visit.site.name}")
            await self._work_fingers(action, visit, found)
            watchful = action.primitive in _GOES_IN and not self._reached_in
            wanted = (lambda: self._lookout.stands(visit, found)) if watchful else always
            if not await self._work_arm(action, visit, found, wanted):
                return False
            self._reached_in |= action.primitive not in (pb.PRIMITIVE_MOVE, pb.PRIMITIVE_SURROUND, pb.PRIMITIVE_INSERT)
        return True

    async def _work_fingers(self, action: pb.Action, visit: Visit, found: Found) -> None:
        mover = self._mover
        before, after = mover.load, self._choreography.load_in(action, mover.load, mover.tool_z_m - visit.site.z_m)
        if action.primitive == pb.PRIMITIVE_GRASP:
            holds = await mover.grasp(after, action.force_n, self._task.workpiece.mass_kg)
            self._forget(visit.site)
            if not holds:
                await mover.open(before.opening_m)
                raise MoveFailed(moves.FAULT_GRASP_MISSED, f"The gripper closed on nothing in {visit.site.name}.")
            self._tries += 1
        elif after is not before:
            await mover.open(after.opening_m)
        if action.primitive == pb.PRIMITIVE_RELEASE:
            x_m, y_m = mover.planner.arm.tool_pose(mover.driver.joints_rad)[:2, 3]
            self._lies_at, self._put_down = visit.site, Found(found.spot._replace(x_m=x_m, y_m=y_m))
            self._released_at_s = self._clock.now_s()
            self._forget(visit.site)

    async def _work_arm(self, action: pb.Action, visit: Visit, found: Found, wanted: Wanted) -> bool:
        mover, site = self._mover, visit.site
        plan = (action, found.spot, site.z_m, mover.driver.joints_rad, mover.load)
        segments = await asyncio.to_thread(self._choreography.segments, *plan)
        end = await mover.run(segments, wanted=wanted)
        if end is End.BRAKED:
            return False
        if end is End.MET_FORCE and action.primitive not in _ENDS_ON_FORCE:
            raise MoveFailed(moves.FAULT_FORCE_LIMIT, f"The tool met more force than it may in {site.name}.")
        if action.primitive == pb.PRIMITIVE_MOVE:
            mover.driver.tare()
        if action.primitive == pb.PRIMITIVE_PRESS:
            if end is End.ARRIVED:
                raise MoveFailed(moves.FAULT_NO_CONTACT, f"The press met nothing in {site.name}.")
            self._pressed_to_m = mover.tool_z_m - site.z_m
        if action.primitive in _ENDS_ON_FORCE:
            self._forget(site)
        return True

    async def _put_back(self, failure: MoveFailed) -> None:
        """To where it was taken. If that fails too, only a person can empty the gripper."""
        opening_m = max(action.opening_m for visit in self._visits for action in visit.actions)
        actions = (
            pb.Action(primitive=pb.PRIMITIVE_MOVE, speed_share=1),
            pb.Action(primitive=pb.PRIMITIVE_INSERT, height_m=self._mover.load.below_m + _SLACK_M, speed_share=0.5),
            pb.Action(primitive=pb.PRIMITIVE_RELEASE, opening_m=opening_m),
        )
        while self._mover.load.size_m:
            try:
                await self._visit(Visit(self._lies_at, actions))
            except MoveFailed as second:
                if second.fault != moves.FAULT_CANCELLED and self._mover.load.size_m:
                    raise Halted(
                        failure.fault, f"{failure} Take the part out of the gripper, then resume."
                    ) from failure

    def _forget(self, site: Site) -> None:
        if site.watched:
            self._sight.forget(site.watched)
