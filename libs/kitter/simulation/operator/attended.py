"""An operator who only lends a pair of hands: someone else starts each unit at the console, and makes every touch."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NoReturn

import structlog

from kitter.errors import BadInput
from kitter.recipes.model import Part, Recipe
from kitter.recipes.wire import counts_of, from_message
from kitter.simulation import fixture
from kitter.simulation.items import Item
from kitter.simulation.operator.build import UnitGone, measure
from kitter.simulation.operator.station import Station
from kitter.v1 import recipe_pb2
from kitter.v1.events_pb2 import ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED
from kitter.v1.state_pb2 import STEP_STATUS_ALLOWED, STEP_STATUS_DONE, Progress, StepProgress

Built = Callable[[str, Recipe, Sequence[Item]], Awaitable[None]]
"""Hears a unit's serial, its recipe and what is on the fixture, once the screen no longer shows it."""

_STEP_S = 2.0
_SPARE = " spare"
"""A made-up step, for the seats of the parts that the recipe gives to none."""

logger = structlog.get_logger()


async def attend(
    recipes: Sequence[Recipe], station: Station, begun: Callable[[], None] = lambda: None, built: Built | None = None
) -> NoReturn:
    """`recipes` say what the parts really look like. A unit's other parts are not shown."""
    real_parts = {name: part for recipe in recipes for name, part in recipe.parts.items()}
    await station.hands.clear_fixture()
    while True:
        progress = await _look(station)
        if not progress.serial:
            await station.refill_for(dict.fromkeys(station.world.bins, 1))
            await station.pause()
            continue
        unit = _Unit(progress, real_parts, station)
        begun()
        try:
            await unit.build()
        except UnitGone:
            if built:
                await built(progress.serial, unit.recipe, [*station.world.installed, *station.hands.out_of_sight])
        await station.hands.clear_fixture()


async def _look(station: Station) -> Progress:
    """A part in the gripper of a held robot would keep it from being resumed."""
    progress = await station.screen.read()
    world = station.world
    if not progress.bench.epoch and (body := world.gripped()) is not None and not world.controller.moving:
        await station.hands.take(body)
        await station.hands.rest()
    return progress


class _Unit:
    def __init__(self, progress: Progress, real_parts: Mapping[str, Part], station: Station) -> None:
        self._serial = progress.serial
        self._station = station
        self._worked: set[str] = set()
        self._at_hand: Counter[str] = Counter()
        steps = [entry.step for entry in progress.steps]
        released = from_message(recipe_pb2.Recipe(product=progress.product, parts=progress.parts, steps=steps))
        self._by_robot = {name for name, part in released.parts.items() if part.supply == "robot"}
        self._steps = {step.id: step for step in released.steps}
        self.recipe = _as_shown(released, real_parts)
        self._seating: fixture.Seating | None = None
        try:
            self._seating = fixture.Seating(self.recipe)
        except BadInput as error:
            logger.warning("the unit's parts will not be shown on the fixture", cause=str(error))

    async def build(self) -> NoReturn:
        """Raises `UnitGone` at its end."""
        while True:
            progress = await self._look()
            if entry := self._next(progress):
                await self._work(entry)
            else:
                await self._refill(progress)
                await self._station.pause()

    def _next(self, progress: Progress) -> StepProgress | None:
        """First, any that was signed off ahead of the hands. Nothing while one that they have done waits for that."""
        fresh = [entry for entry in progress.steps if entry.step.id not in self._worked]
        if overdue := [entry for entry in fresh if entry.status == STEP_STATUS_DONE]:
            return overdue[0]
        allowed = [entry for entry in progress.steps if entry.status == STEP_STATUS_ALLOWED]
        if progress.paused or any(entry.step.id in self._worked for entry in allowed):
            return None
        if not allowed or allowed[0].origin in (ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED):
            return None
        # A step is seen through once begun, so it is begun only when some of its parts are coming.
        needed, supplied = self._fetched(allowed[0]), self._at_hand + self._station.supplied(progress.bench.request)
        return allowed[0] if not needed or needed & supplied else None

    async def _work(self, entry: StepProgress) -> None:
        station, step = self._station, self._steps[entry.step.id]
        while missing := self._fetched(entry) - self._at_hand:
            progress = await self._look()
            status = next(each.status for each in progress.steps if each.step.id == step.id)
            if taken := await station.take_one_of(missing, progress.bench.request):
                self._at_hand[taken] += station.world.parts_in_one(taken)
            elif status == STEP_STATUS_DONE:
                break
            elif status != STEP_STATUS_ALLOWED:
                return
            else:
                await self._refill(progress)
                await station.pause()
        await station.hands.install(self._seats(entry), _STEP_S, self._seating.inside[step.id] if self._seating else ())
        await measure(station.screen, step)
        self._at_hand -= self._fetched(entry)
        self._worked.add(step.id)

    def _fetched(self, entry: StepProgress) -> Counter[str]:
        return Counter({part: count for part, count in counts_of(entry.parts).items() if part in self._by_robot})

    def _seats(self, entry: StepProgress) -> list[Item]:
        if self._seating is None:
            return []
        if not entry.step.parts_unknown:
            return self._seating.in_view[entry.step.id]
        spare = [seat for seat in self._seating.in_view[_SPARE] if seat not in self._station.world.installed]
        of_kind = {each.part: [seat for seat in spare if seat.shape.part == each.part] for each in entry.parts}
        return [seat for each in entry.parts for seat in of_kind[each.part][: each.count]]

    async def _refill(self, progress: Progress) -> None:
        world = self._station.world
        entries = (entry for entry in progress.steps if entry.step.id not in self._worked)
        needed = sum(map(self._fetched, entries), Counter[str]()) - self._at_hand
        await self._station.refill_for({p: needed[p] for p, place in world.bins.items() if not world.lying_in(place)})

    async def _look(self) -> Progress:
        progress = await _look(self._station)
        if progress.serial != self._serial:
            raise UnitGone
        return progress


def _as_shown(released: Recipe, real_parts: Mapping[str, Part]) -> Recipe:
    """With the parts as they really are, and every one of them in a step."""

    def known(parts: Mapping[str, int]) -> dict[str, int]:
        return {name: count for name, count in parts.items() if name in real_parts}

    steps = [step.model_copy(update={"parts": known(step.parts or {})}) for step in released.steps]
    if any(step.parts is None for step in released.steps):
        steps.append(steps[0].model_copy(update={"id": _SPARE, "parts": known(released.parts_left()), "hides": ()}))
    parts = {name: real_parts[name] for name in released.parts if name in real_parts}
    return released.model_copy(update={"parts": parts, "steps": tuple(steps)})
