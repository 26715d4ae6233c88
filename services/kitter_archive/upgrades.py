"""Take an offered model, put it through the gate, and swap it in."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from kitter.errors import BadInput, Refused, Unavailable
from kitter.files.models import FILE_NAME
from kitter.runtime.models import health_name
from kitter.runtime.service import Runtime
from kitter.upgrades.cards import describe
from kitter.upgrades.comparison import Site
from kitter.upgrades.folders import ModelFolder, model_folder
from kitter.upgrades.gates import gate_of
from kitter.upgrades.kinds import KINDS
from kitter.upgrades.shelf import Shelf
from kitter.v1 import archive_pb2 as pb
from kitter.v1.events_pb2 import Event

MAX_MB = 1_000
RECENT_EVENTS = 50_000
LOAD_WITHIN_S = 60
UNIT_ENDS_WITHIN_S = 480


class Upgrades:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._site = Site(runtime.settings, lambda: runtime.cell)
        self._turn = asyncio.Lock()

    def served(self, kind: str) -> pb.ServedModel:
        shelf = Shelf.of(self._runtime.settings, kind)
        choice, folder = shelf.choice(), shelf.serving_if_any()
        served = pb.ServedModel(
            kind=kind,
            purpose=KINDS[kind].purpose,
            swapped=bool(choice.serving),
            before_id=None if choice.before == choice.serving else choice.before,
            comparisons=shelf.comparisons(),
        )
        if folder:
            served.MergeFrom(describe(model_folder(folder)))
        return served

    async def receive(self, requests: AsyncIterator[pb.OfferModelRequest]) -> pb.OfferModelResponse:
        with TemporaryDirectory(dir=self._runtime.home.run) as folder:
            options = await _receive(requests, Path(folder))
            try:
                return await self.offer(model_folder(Path(folder)), options)
            except BadInput as error:
                raise BadInput(str(error).replace(f"{folder}/", "").replace(folder, "the model")) from error

    async def offer(self, model: ModelFolder, options: pb.OfferModelRequest) -> pb.OfferModelResponse:
        if options.kind and model.kind != options.kind:
            raise BadInput(f"this is a model of the kind {model.kind!r}, not {options.kind!r}")
        shelf = Shelf.of(self._runtime.settings, model.kind)
        # An image's name can be given to another model, and the example's changes with kitter's version.
        charted = (options.chart_value and model.id) if options.HasField("chart_value") else None
        async with self._turn:
            old_id = self.served(model.kind).id
            if charted == shelf.choice().charted and model.id != old_id:
                reason = "the chart's value has not changed, so the serving model stays"
                return pb.OfferModelResponse(kind=model.kind, id=model.id, old_id=old_id, passed=True, reason=reason)
            answer = await self._judge(model, old_id, options)
            answer.kind, answer.id, answer.old_id = model.kind, model.id, old_id
            answer.time.GetCurrentTime()
            try:
                if answer.passed and options.intent:
                    await self._serve(model, old_id, charted)
            finally:
                answer.serving = model.id == self.served(model.kind).id
                if answer.subject:
                    shelf.keep_comparison(answer)
        return answer

    async def revert(self, request: pb.RevertModelRequest) -> pb.ServedModel:
        kind, shelf = request.kind, Shelf.of(self._runtime.settings, request.kind)
        async with self._turn:
            choice = shelf.choice()
            if request.HasField("serving_id") and request.serving_id != self.served(kind).id:
                raise Refused(f"another {kind} model serves by now, so nothing was changed")
            if not request.to_default and choice.before == choice.serving:
                raise Refused(f"no {kind} model has been swapped in, so there is none to go back to")
            if not request.HasField("chart_value"):
                await self._swap(kind, "" if request.to_default else choice.before)
            elif request.chart_value != choice.charted:
                await self._swap(kind, "")
                shelf.choose(charted=request.chart_value)
        return self.served(kind)

    async def _judge(self, model: ModelFolder, old_id: str, options: pb.OfferModelRequest) -> pb.OfferModelResponse:
        if model.id == old_id:
            await asyncio.to_thread(model.files)
            return pb.OfferModelResponse(verdict=pb.VERDICT_SAME_MODEL, passed=True, reason="it is the one that serves")
        gate = await asyncio.to_thread(gate_of, model.kind)
        old = Shelf.of(self._runtime.settings, model.kind).serving_if_any()
        await asyncio.to_thread(gate.check_fits, old, model.path, self._site)
        if options.intent == pb.INTENT_SWAP_UNGATED:
            return pb.OfferModelResponse(passed=True, reason="it loads, and was not compared")
        comparison = await asyncio.to_thread(gate.compare, old, model.path, self._site, await self._recent_events())
        return comparison.answer(allow_little_evidence=options.allow_little_evidence)

    async def _serve(self, model: ModelFolder, old_id: str, charted: str | None) -> None:
        shelf = Shelf.of(self._runtime.settings, model.kind)
        if model.id != old_id:
            await asyncio.to_thread(shelf.add, model)
            await self._swap(model.kind, model.id)
        if charted is not None:
            shelf.choose(charted=charted)

    async def _recent_events(self) -> list[Event]:
        log = self._runtime.log
        async with aclosing(log.history(max(0, (await log.extent()).last - RECENT_EVENTS))) as history:
            return [event async for event in history]

    async def _swap(self, kind: str, model_id: str) -> None:
        shelf, service = Shelf.of(self._runtime.settings, kind), KINDS[kind].loaded_by
        if (was := shelf.choice()).serving == model_id:
            return
        folder = shelf.folder_of(model_id)
        check = health_name(model_folder(folder).id) if folder else ""
        is_running = bool(service) and await self._runtime.client.healthy(service)
        if is_running and kind == "detector":
            await self._until_unit_ends()
        shelf.choose(serving=model_id, before=was.serving)
        try:
            async with asyncio.timeout(LOAD_WITHIN_S):
                while is_running and not await self._runtime.client.healthy(service, check):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
        except TimeoutError:
            shelf.choose(serving=was.serving, before=was.before)
            raise Unavailable(f"{service} did not load the model, and the old one serves on; see its log") from None
        finally:
            shelf.keep_only_chosen()

    async def _until_unit_ends(self) -> None:
        """A unit's link answers are logged at its start, but its parts are counted throughout."""
        log = self._runtime.log
        if (started := await log.last("unit_started")) is None:
            return
        try:
            async with (
                asyncio.timeout(UNIT_ENDS_WITHIN_S),
                aclosing(log.follow(started.position, "unit_finished")) as ends,
            ):
                await anext(ends)
        except TimeoutError:
            raise Refused(f"the unit {started.unit_started.serial} is still under way; swap when it ends") from None


async def _receive(requests: AsyncIterator[pb.OfferModelRequest], folder: Path) -> pb.OfferModelRequest:
    """Returns the first message, which has the options."""
    first, received = None, 0
    async for request in requests:
        first, received = first or request, received + len(request.piece)
        if received > MAX_MB * 1_000_000:
            raise BadInput(f"a model is at most {MAX_MB} MB")
        if not re.fullmatch(FILE_NAME, request.file):
            raise BadInput(f"{request.file[:80]!r} is not the name of a model's file")
        with (folder / request.file).open("ab") as file:
            file.write(request.piece)
    return first or pb.OfferModelRequest()
