"""Ask the other services everything that a new unit's decisions will need, so that they make no call later."""

import asyncio
import secrets
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import structlog

from kitter.cell.file import Cell
from kitter.cell.setup.readiness import refusal
from kitter.errors import Refused, Unavailable, needing_extra
from kitter.files.names import check_text
from kitter.progress import RULES, State
from kitter.progress.opening import first_parts
from kitter.progress.people import pseudonym
from kitter.recipes.gaps import gap_question, predictions_from
from kitter.recipes.wire import from_message
from kitter.runtime.service import Runtime
from kitter.upgrades.shelf import Shelf
from kitter.v1.events_pb2 import Sourcing, UnitStarted
from kitter.v1.graph_pb2 import GetBriefingRequest, GetBriefingResponse
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT, Recipe
from kitter.v1.state_pb2 import StartUnitRequest
from kitter_state.readiness import readiness_of

REQUEST_LIFE_S = 30.0
DOUBT_S = 2.0
_NO_BIN = Sourcing(parts_per_delivery=1)

logger = structlog.get_logger()


class Briefer:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def brief(self, request: StartUnitRequest, position: int) -> UnitStarted:
        """Everything but what `take_over` adds at the moment of logging."""
        runtime = self._runtime
        given = {what: getattr(request, what).strip() for what in ("product", "serial", "order")}
        for what, text in (*given.items(), ("operator", request.operator.strip())):
            check_text(what, text)
        briefing = await runtime.client.graph.GetBriefing(
            GetBriefingRequest(cell=runtime.settings.cell_id, after_position=position, **given)
        )
        operator = pseudonym(request.operator, runtime.home.secret())
        started = await self._outline(briefing, operator)
        started.serial = briefing.serial or f"{datetime.now(UTC):%y%m%d}-{secrets.token_hex(4).upper()}"
        started.half_built = request.half_built and not briefing.rework
        await self._source(started, briefing.recipe)
        await self._predict_gaps(started)
        if briefing.HasField("following") and not started.reactive:
            with suppress(Refused):  # What is wrong with the next unit is said when that one is started.
                firsts = first_parts(await self._outline(briefing.following, operator))
                await self._source(started, briefing.following.recipe, {first.part for first in firsts})
                started.following.extend(firsts)
        return started

    async def _outline(self, briefing: GetBriefingResponse, operator: str) -> UnitStarted:
        """With each part's bin, but not yet its task."""
        runtime = self._runtime
        bins = _bins_of(runtime.cell)
        started = UnitStarted(
            rules=RULES,
            setup_version=runtime.setup.version,
            order=briefing.order,
            operator=operator,
            recipe=briefing.recipe,
            confirmed=briefing.confirmed,
            habits=briefing.habits,
            rework=briefing.rework,
            earlier=briefing.earlier,
            sourcing={
                part.id: bins.get(part.id, _NO_BIN) for part in briefing.recipe.parts if part.supply == SUPPLY_ROBOT
            },
            slots=runtime.cell.places_of("slot"),
            fixture=runtime.cell.places_of("fixture"),
            reactive=runtime.settings.reactive,
            request_life_s=REQUEST_LIFE_S,
            doubt_s=DOUBT_S,
        )
        if folder := Shelf.of(runtime.settings, "habits").serving_if_any():
            with needing_extra("inference"):
                from kitter.builds.seeding import seed_habits
            # Read anew for each unit, so that an erasure or a new model holds from the next one.
            await asyncio.to_thread(seed_habits, started, folder, partial(pseudonym, secret=runtime.home.secret()))
        return started

    async def _source(self, started: UnitStarted, recipe: Recipe, wanted: Collection[str] | None = None) -> None:
        """Give the recipe's parts their tasks; or of the next unit's, those that are `wanted` and have none yet."""
        sourced = {part for part, sourcing in started.sourcing.items() if sourcing.HasField("task")}
        if wanted is not None and not (wanted := set(wanted) - sourced):
            return
        parts, tasks = await readiness_of(self._runtime, recipe, wanted)
        if lacks := refusal(recipe.product, parts):
            raise Refused(lacks)
        bins = _bins_of(self._runtime.cell)
        for part, task in tasks.items():
            started.sourcing[part].CopyFrom(bins[part])
            started.sourcing[part].task.CopyFrom(task)

    async def _predict_gaps(self, started: UnitStarted) -> None:
        if not any(step.parts_unknown for step in started.recipe.steps):
            return
        recipe = from_message(started.recipe)
        if question := gap_question(recipe):
            try:
                answer = await self._runtime.client.inference.Rank(question)
            except Unavailable as error:
                logger.warning("the operator will be asked for the missing parts", cause=str(error))
                return
            started.predictions.extend(predictions_from(recipe, answer))
            started.link_model_version = answer.model_version


def _bins_of(cell: Cell) -> dict[str, Sourcing]:
    return {
        place.part: Sourcing(bin=name, parts_per_delivery=place.cup.parts if place.cup else 1)
        for name, place in cell.places.items()
        if place.part
    }


def take_over(started: UnitStarted, state: State, cell: Cell) -> None:
    """Add the bench, and the way back to their bins for parts that the last unit left in the tray."""
    started.bench.CopyFrom(state.bench.to_message())
    for slot in set(started.bench.tray) - set(started.slots):  # The set-up no longer has it.
        del started.bench.tray[slot]
    bins = _bins_of(cell)
    for part in {state.bench.request.part, *(contents.part for contents in state.bench.tray.values())}:
        if part in state.sourcing and part in bins and part not in started.sourcing:
            started.sourcing[part].CopyFrom(state.sourcing[part])
            started.sourcing[part].bin = bins[part].bin
