"""One operator builds one unit, step by step, in an order of their own."""

from collections import Counter

from kitter.recipes.model import Recipe, Step
from kitter.recipes.wire import part_counts
from kitter.simulation import fixture
from kitter.simulation.layout import CAMERA
from kitter.simulation.operator.habits import Habits
from kitter.simulation.operator.screen import Screen, completed_steps
from kitter.simulation.operator.station import Station
from kitter.simulation.scorer import Handover, Scorer
from kitter.v1 import events_pb2 as events
from kitter.v1.events_pb2 import ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED, Measured, OperatorActed, Picks
from kitter.v1.state_pb2 import STEP_STATUS_ALLOWED, Progress

_READING_A_SUGGESTION_S = 4.0
_ASKING_S = 1.0
_ASK_AGAIN_AFTER_S = 30.0
_TOUCH_DONE_AFTER_S = 4.0
_TOUCH_DONE_AFTER_FRAMES = 12
"""On top of those seconds, since a fast clock leaves the camera few frames a second."""


class UnitGone(Exception):
    """The screen no longer shows the unit."""


async def measure(screen: Screen, step: Step) -> None:
    """As the operator's tool does, in the middle of each limit."""
    for quantity, limit in step.limits.items():
        bounds = [bound for bound in (limit.min, limit.max) if bound is not None]
        value = sum(bounds) / len(bounds)
        for _ in range(limit.count):
            await screen.report(Measured(step=step.id, quantity=quantity, value=value, unit=limit.unit or ""))


class Build:
    def __init__(self, recipe: Recipe, serial: str, habits: Habits, station: Station, scorer: Scorer) -> None:
        self._recipe = recipe
        self._serial = serial
        self._habits = habits
        self._station = station
        self._scorer = scorer
        self._clock = station.clock
        self._steps = {step.id: step for step in recipe.steps}
        self._seating = fixture.Seating(recipe)
        self._done: set[str] = set()
        self._at_hand: Counter[str] = Counter()

    async def run(self) -> None:
        """Returns when the unit is built or the scenario is finished."""
        handover = None
        while (allowed := self._allowed()) and not self._scorer.finished:
            step = self._habits.choose(allowed)
            with self._scorer.subtask(handover if self._robot_parts(step) else None, self._recipe, allowed) as subtask:
                await self._answer_the_screen()
                if self._station.mishaps.wants_phantom:
                    await self._overrule_a_phantom(step)
                handling_s = await self._gather(step)
                subtask.arrived = True
                seats, inside = self._seating.in_view[step.id], self._seating.inside[step.id]
                await self._station.hands.install(seats, max(1.0, self._habits.step_time_s() - handling_s), inside)
                await measure(self._station.screen, step)
                self._at_hand -= self._robot_parts(step)
                handover = await self._finish(step, allowed)
                subtask.done = True

    def _allowed(self) -> list[Step]:
        return [step for step in self._recipe.steps if step.id not in self._done and self._done.issuperset(step.after)]

    def _robot_parts(self, step: Step) -> Counter[str]:
        parts = self._recipe.parts
        return Counter({part: count for part, count in (step.parts or {}).items() if parts[part].supply == "robot"})

    async def _look(self) -> Progress:
        progress = await self._station.look()
        if progress.serial != self._serial:
            raise UnitGone
        return progress

    async def _answer_the_screen(self) -> None:
        """Approve the tasks and settle the picks that it asks about, and refill the bins that have run empty."""
        screen = self._station.screen
        while True:
            progress = await self._look()
            tasks = [each.task.id for each in progress.withheld if each.cause == events.WITHHOLD_CAUSE_UNAPPROVED]
            asked = {each.reason.next_step for each in progress.withheld}
            unsettled = [
                entry.step.id
                for entry in progress.steps
                if entry.origin in (ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED)
                and (entry.status == STEP_STATUS_ALLOWED or entry.step.id in asked)
            ]
            if not tasks and not unsettled:
                break
            await self._clock.sleep(_READING_A_SUGGESTION_S if unsettled else _ASKING_S)
            for task in dict.fromkeys(tasks):
                await screen.approve(self._serial, task)
            for step in unsettled:
                picks = Picks(step=step, parts=part_counts(self._steps[step].parts or {}))
                await screen.touch(OperatorActed(serial=self._serial, picks=picks))
        await self._refill_empty_bins(progress)

    async def _overrule_a_phantom(self, step: Step) -> None:
        """Not for the last step, which would end the unit."""
        station, seats = self._station, self._seating.in_view[step.id]
        if step.evidence != "fixture" or len(seats) != 1 or len(self._done) + 1 == len(self._steps):
            return
        station.world.phantoms = seats
        while not (wrong := await self._wrongly_shown()):
            await station.pause()
        station.world.phantoms = ()
        while new := await self._wrongly_shown():
            await station.screen.touch(OperatorActed(serial=self._serial, undo=new[-1]))
            await station.pause()
        station.mishaps.overruled(seats, wrong[0])

    async def _wrongly_shown(self) -> list[str]:
        return [name for name in completed_steps(await self._look()) if name not in self._done]

    async def _refill_empty_bins(self, progress: Progress) -> None:
        world = self._station.world
        steps = (step for step in self._recipe.steps if step.id not in self._done)
        needed = sum(map(self._robot_parts, steps), Counter[str]()) - self._at_hand
        needed.update(each.reason.part for each in progress.withheld if each.cause == events.WITHHOLD_CAUSE_BIN_EMPTY)
        await self._station.refill_for({p: needed[p] for p, place in world.bins.items() if not world.lying_in(place)})

    async def _gather(self, step: Step) -> float:
        """Take the step's parts from the tray as they come. Returns how long the taking itself took."""
        station, handling_s = self._station, 0.0
        ask_at_s = self._clock.now_s()
        while missing := self._robot_parts(step) - self._at_hand:
            began_s = self._clock.now_s()
            progress = await self._look()
            request = progress.bench.request
            # To ask is to say that one has none of the step's parts, so it comes before taking any.
            if began_s >= ask_at_s and missing - station.supplied(request):
                await self._clock.sleep(_ASKING_S)
                await station.screen.touch(OperatorActed(serial=self._serial, bring=step.id))
                ask_at_s = began_s + _ASK_AGAIN_AFTER_S
            elif taken := await station.take_one_of(missing, request):
                self._at_hand[taken] += station.world.parts_in_one(taken)
                handling_s += self._clock.now_s() - began_s
                ask_at_s = self._clock.now_s() + _ASK_AGAIN_AFTER_S
                continue
            await self._refill_empty_bins(progress)
            await station.pause()
            self._scorer.waited(self._clock.now_s() - began_s)
        return handling_s

    async def _finish(self, step: Step, allowed: list[Step]) -> Handover | None:
        """Wait for the screen to show the step complete, or say so. None for a step that no camera could tell."""
        station = self._station
        twins = {other.id for other in allowed if step.parts and other.parts == step.parts} | {step.id}
        evidence = step.evidence or ("value" if step.limits else "tray" if self._robot_parts(step) else "touch")
        visible = bool(step.parts) and evidence in ("fixture", "tray")
        patience_s = _TOUCH_DONE_AFTER_S + _TOUCH_DONE_AFTER_FRAMES / station.world.cell.cameras[CAMERA].frame_rate_hz
        touch_at_s, touched = self._clock.now_s() + patience_s * (evidence != "touch"), False
        while True:
            progress = await station.look()
            if progress.serial != self._serial and len(self._done) + 1 < len(self._steps):
                raise UnitGone
            new = [name for name in completed_steps(progress) if name not in self._done]
            if progress.serial != self._serial or (len(new) == 1 and new[0] in twins):
                self._done.add(new[0] if progress.serial == self._serial else step.id)
                return Handover(progress, recognised=not touched) if visible else None
            if new or self._clock.now_s() >= touch_at_s:
                acted = OperatorActed(undo=new[-1]) if new else OperatorActed(done=step.id)
                acted.serial, touched = self._serial, True
                await (measure(self._station.screen, step) if step.limits and not new else station.screen.touch(acted))
            await station.pause()
