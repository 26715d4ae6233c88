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
from kitter.upgrades.comparison import Comparison
from kitter.upgrades.folders import ModelFolder, model_folder
from kitter.upgrades.shelf import SERVICE_OF_KIND, Choice, Shelf
from kitter.v1 import archive_pb2 as pb
from kitter.v1.events_pb2 import Event

MAX_MB = 1_000
RECENT_EVENTS = 50_000
LOAD_WITHIN_S = 60
UNIT_ENDS_WITHIN_S = 480


class Upgrades:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._turn = asyncio.Lock()

    def served(self) -> list[pb.ServedModel]:
        return [self._served(kind) for kind in SERVICE_OF_KIND]

    async def offer(self, requests: AsyncIterator[pb.OfferModelRequest]) -> pb.OfferModelResponse:
        async with self._turn:
            with TemporaryDirectory(dir=self._runtime.home.run) as folder:
                options = await _receive(requests, Path(folder))
                try:
                    return await self._judge_and_swap(model_folder(Path(folder)), options)
                except BadInput as error:
                    raise BadInput(str(error).replace(f"{folder}/", "").replace(folder, "the model")) from error

    async def revert(self, kind: str, *, to_default: bool) -> pb.ServedModel:
        async with self._turn:
            choice = Shelf.of(self._runtime.settings, kind).choice()
            if not to_default and choice.before == choice.serving:
                raise Refused(f"no {kind} model has been swapped in, so there is none to go back to")
            await self._swap(kind, "" if to_default else choice.before)
        return self._served(kind)

    async def _judge_and_swap(self, model: ModelFolder, options: pb.OfferModelRequest) -> pb.OfferModelResponse:
        if options.kind and model.kind != options.kind:
            raise BadInput(f"this is a model of the kind {model.kind!r}, not {options.kind!r}")
        shelf = Shelf.of(self._runtime.settings, model.kind)
        await asyncio.to_thread(self._check_fits, model)
        if model.id == model_folder(shelf.serving()).id:
            answer = pb.OfferModelResponse(
                verdict=pb.VERDICT_SAME_MODEL, passed=True, reason="it is the one that serves"
            )
        elif options.intent == pb.INTENT_SWAP_UNGATED:
            answer = pb.OfferModelResponse(passed=True, reason="it loads, and was not compared")
        else:
            comparison = await asyncio.to_thread(self._compare, shelf.serving(), model, await self._recent_events())
            answer = comparison.answer(allow_little_evidence=options.allow_little_evidence)
        if answer.passed and options.intent and answer.verdict != pb.VERDICT_SAME_MODEL:
            await asyncio.to_thread(shelf.add, model)
            await self._swap(model.kind, model.id)
        answer.kind, answer.id, answer.serving = model.kind, model.id, model.id == self._served(model.kind).id
        return answer

    def _check_fits(self, model: ModelFolder) -> None:
        """Each gate is imported when first needed, since it brings large libraries."""
        if model.kind == "links":
            from kitter.upgrades import link_gate

            link_gate.check_fits(model.path)
        else:
            from kitter.upgrades import detector_gate

            detector_gate.check_fits(model.path, self._runtime.cell, self._runtime.home)

    def _compare(self, old: Path, new: ModelFolder, events: list[Event]) -> Comparison:
        if new.kind == "links":
            from kitter.upgrades import link_gate

            return link_gate.compare(old, new.path, events)
        from kitter.upgrades import detector_gate

        return detector_gate.compare(old, new.path, events, self._runtime.cell, self._runtime.home)

    async def _recent_events(self) -> list[Event]:
        log = self._runtime.log
        async with aclosing(log.history(max(0, (await log.extent()).last - RECENT_EVENTS))) as history:
            return [event async for event in history]

    async def _swap(self, kind: str, model_id: str) -> None:
        shelf, service = Shelf.of(self._runtime.settings, kind), SERVICE_OF_KIND[kind]
        if (was := shelf.choice()).serving == model_id:
            return
        check = health_name(model_folder(shelf.folder_of(model_id)).id)
        is_running = await self._runtime.client.healthy(service)
        if is_running and kind == "detector":
            await self._until_unit_ends()
        shelf.choose(Choice(serving=model_id, before=was.serving))
        try:
            async with asyncio.timeout(LOAD_WITHIN_S):
                while is_running and not await self._runtime.client.healthy(service, check):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
        except TimeoutError:
            shelf.choose(was)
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

    def _served(self, kind: str) -> pb.ServedModel:
        shelf = Shelf.of(self._runtime.settings, kind)
        model = model_folder(shelf.serving())
        return pb.ServedModel(kind=kind, id=model.id, card=model.card.decode(), swapped=bool(shelf.choice().serving))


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
