"""A shift at the bench: a few operators take turns to build units, and keep the cell going between them."""

import structlog

from kitter.recipes.model import Recipe
from kitter.simulation.operator.build import Build, UnitGone
from kitter.simulation.operator.habits import Habits
from kitter.simulation.operator.station import Station
from kitter.simulation.scenario import Scenario
from kitter.simulation.scorer import Scorer
from kitter.simulation.snapshot import OUTFITS
from kitter.v1.events_pb2 import OperatorActed

logger = structlog.get_logger()


async def work_shift(scenario: Scenario, station: Station, scorer: Scorer) -> None:
    """Returns once the scenario is finished."""
    while not scorer.finished:
        unit = scorer.units_begun
        recipe, person = scenario.recipes[unit % len(scenario.recipes)], unit % len(OUTFITS)
        await station.hands.clear_fixture()
        station.hands.outfit = person
        await station.refill_for(recipe.parts_used())
        serial = await _start_unit(station, recipe, f"operator-{person + 1}")
        scorer.begin_unit()
        try:
            await Build(recipe, serial, Habits(scenario.seed, person, unit), station, scorer).run()
        except UnitGone:
            logger.warning("the unit was ended before it was built", serial=serial)
        else:
            await scorer.end_unit(serial, recipe, station.world.installed)


async def _start_unit(station: Station, recipe: Recipe, operator: str) -> str:
    while True:
        if open_serial := (await station.look()).serial:
            await station.screen.touch(OperatorActed(serial=open_serial, scrap="found open with an empty fixture"))
        elif started := await station.screen.start_unit(recipe.product, operator):
            return started.serial
        await station.pause()
