"""Ask the other services everything that a new unit's decisions will need, so that they make no call later."""

import asyncio
import hmac
import secrets
from datetime import UTC, datetime

import structlog

from kitter.errors import NotFound, Refused, Unavailable
from kitter.progress import State
from kitter.progress.words import check_text
from kitter.recipes.gaps import gap_question, predictions_from
from kitter.recipes.wire import from_message
from kitter.runtime.service import Runtime
from kitter.v1.events_pb2 import Sourcing, UnitStarted
from kitter.v1.graph_pb2 import GetBriefingRequest
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT, Part
from kitter.v1.state_pb2 import StartUnitRequest
from kitter.v1.transfer_pb2 import TransferRequest, Workpiece

REQUEST_LIFE_S = 30.0

logger = structlog.get_logger()


async def brief(runtime: Runtime, request: StartUnitRequest, position: int) -> UnitStarted:
    """Everything but what `take_over` adds at the moment of logging."""
    for what in ("serial", "order", "operator"):
        check_text(what, getattr(request, what))
    serial = request.serial.strip() or f"{datetime.now(UTC):%y%m%d}-{secrets.token_hex(4).upper()}"
    order = request.order.strip()
    briefing = await runtime.client.graph.GetBriefing(
        GetBriefingRequest(
            cell=runtime.settings.cell_id, after_position=position, product=request.product, serial=serial, order=order
        )
    )
    parts = {part.id: part for part in briefing.recipe.parts if part.supply == SUPPLY_ROBOT}
    sourcing = await asyncio.gather(*(_sourcing(runtime, part) for part in parts.values()))
    started = UnitStarted(
        serial=serial,
        order=order,
        operator=_pseudonym(request.operator, runtime.home.secret()),
        recipe=briefing.recipe,
        confirmed=briefing.confirmed,
        habits=briefing.habits,
        sourcing=dict(zip(parts, sourcing, strict=True)),
        slots=runtime.cell.places_of("slot"),
        fixture=runtime.cell.places_of("fixture"),
        reactive=runtime.settings.reactive,
        request_life_s=REQUEST_LIFE_S,
    )
    await _predict_gaps(runtime, started)
    return started


def take_over(started: UnitStarted, state: State) -> None:
    """Add the bench, and the way back to their bins for parts that the last unit left in the tray."""
    started.bench.CopyFrom(state.bench)
    for part in {state.bench.request.part, *(contents.part for contents in state.bench.tray.values())}:
        if part in state.started.sourcing and part not in started.sourcing:
            started.sourcing[part].CopyFrom(state.started.sourcing[part])


async def _sourcing(runtime: Runtime, part: Part) -> Sourcing:
    bins = ((name, place) for name, place in runtime.cell.places_of("bin").items() if place.part == part.id)
    name, place = next(bins, ("", None))
    if place is None:
        raise Refused(f"the cell has no bin for {part.id!r}")
    if place.cup:
        workpiece = Workpiece(name="cup", size_m=place.cup.size_m, mass_kg=place.cup.mass_kg)
    else:
        size_m = [size_mm / 1000 for size_mm in part.size_mm]
        workpiece = Workpiece(name=part.id, size_m=size_m, mass_kg=part.mass_g / 1000 or None, fragile=part.fragile)
    try:
        answer = await runtime.client.transfer.Transfer(TransferRequest(skill="deliver", workpiece=workpiece))
    except NotFound as error:
        raise Refused(f"the robot cannot handle {part.id!r}: {error}") from error
    return Sourcing(bin=name, parts_per_delivery=place.cup.parts if place.cup else 1, task=answer.task)


async def _predict_gaps(runtime: Runtime, started: UnitStarted) -> None:
    recipe = from_message(started.recipe)
    if question := gap_question(recipe):
        try:
            answer = await runtime.client.inference.Rank(question)
        except Unavailable as error:
            logger.warning("the operator will be asked for the missing parts", cause=str(error))
            return
        started.predictions.extend(predictions_from(recipe, answer))
        started.link_model_version = answer.model_version


def _pseudonym(operator: str, secret: str) -> str:
    return hmac.digest(secret.encode(), operator.strip().casefold().encode(), "sha256").hex()[:12]
