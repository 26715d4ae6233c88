"""A shift at the bench: a few operators take turns to build units, and keep the cell going between them."""

import secrets
from collections.abc import Sequence

import structlog

from kitter.recipes.model import Recipe
from kitter.simulation.operator.build import Build, UnitGone
from kitter.simulation.operator.habits import Habits
from kitter.simulation.operator.screen import completed_steps
from kitter.simulation.operator.station import Station
from kitter.simulation.scenario import Scenario
from kitter.simulation.scorer import Scorer
from kitter.simulation.snapshot import OUTFITS
from kitter.v1.events_pb2 import OperatorActed

_MOST_UNITS_AN_ORDER = 100

logger = structlog.get_logger()


async def work_shift(scenario: Scenario, station: Station, scorer: Scorer) -> None:
    """Returns once the scenario is finished."""
    while not scorer.finished:
        left = scenario.units - scorer.tally.units_completed if scenario.units else _MOST_UNITS_AN_ORDER
        units = range(scorer.units_begun, scorer.units_begun + min(left, _MOST_UNITS_AN_ORDER))
        recipes = [scenario.recipes[unit % len(scenario.recipes)] for unit in units]
        order = await _place_order(station, recipes)
        for unit, recipe in zip(units, recipes, strict=True):
            if not scorer.finished:
                await _build_unit(recipe, order, Habits(scenario.seed, unit % len(OUTFITS), unit), station, scorer)


async def _build_unit(recipe: Recipe, order: str, habits: Habits, station: Station, scorer: Scorer) -> None:
    await station.hands.clear_fixture()
    station.hands.outfit = habits.person
    await station.refill_for(recipe.parts_used())
    serial = await _start_unit(station, recipe, order, f"operator-{habits.person + 1}")
    scorer.begin_unit()
    try:
        await Build(recipe, serial, habits, station, scorer).run()
    except UnitGone:
        logger.warning("the unit was ended before it was built", serial=serial)
    else:
        await scorer.end_unit(serial, recipe, [*station.world.installed, *station.hands.out_of_sight])


async def _place_order(station: Station, recipes: Sequence[Recipe]) -> str:
    order = f"simulated-{secrets.token_hex(3)}"
    while not await station.screen.place_order(order, [recipe.product for recipe in recipes]):
        await station.pause()
    return order


async def _start_unit(station: Station, recipe: Recipe, order: str, operator: str) -> str:
    while True:
        shown = await station.look()
        if shown.serial and (shown.order, shown.product) == (order, recipe.product) and not completed_steps(shown):
            return shown.serial  # Their touch did start it, though the screen said otherwise.
        if shown.serial:
            await station.screen.touch(OperatorActed(serial=shown.serial, scrap="found open with an empty fixture"))
        elif started := await station.screen.start_unit(recipe.product, order, operator):
            return started.serial
        await station.pause()
