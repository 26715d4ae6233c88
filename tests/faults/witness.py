"""Use the cell as a client does, and remember what it has acknowledged."""

import asyncio
import time
from contextlib import suppress
from inspect import isawaitable
from itertools import count

from kitter.access.identity import SERVICES
from kitter.errors import KitterError
from kitter.knowledge.facts import statement
from kitter.runtime.channels import stream_errors
from kitter.v1.events_pb2 import Refilled
from kitter.v1.graph_pb2 import AddFactsRequest, GetBriefingRequest, ListFactsRequest
from kitter.v1.motion_pb2 import Arm
from kitter.v1.perception_pb2 import Scene
from kitter.v1.state_pb2 import RecordRefillRequest
from kitter.v1.transfer_pb2 import ListSkillsRequest

GIVE_UP_S = 120
"""Real seconds after which the cell counts as stuck."""
_CALL_S, _WRITE_EVERY_S = 3, 1
_SOURCE = "person:witness"


class Stuck(Exception):
    pass


class Witness:
    def __init__(self, cell):
        self.lots, self.facts = [], []
        """Those that state and the graph have said that they have."""
        self.events = []
        """As they first appeared."""
        self.is_moving = False
        self._cell, self._runtime, self._client = cell, cell.runtime, cell.runtime.client
        self._numbers = count(1)

    async def watch(self):
        self._scene = await self._runtime.live.watch("scene", Scene)
        self._arm = await self._runtime.live.watch("arm", Arm)
        async with asyncio.TaskGroup() as tasks:
            for write in (self._record_a_lot, self._state_a_fact):
                tasks.create_task(self._keep_writing(write))
            async for event in self._runtime.log.follow():
                self.events.append(event)
                if (kind := event.WhichOneof("kind")) in ("move_started", "move_ended"):
                    self.is_moving = kind == "move_started"

    def count(self, kind):
        return sum(event.HasField(kind) for event in self.events)

    async def seconds_until_ready(self, give_up_s=GIVE_UP_S):
        """By service. Ready is healthy, linked to NATS, and seen to do its work on something newer than this call."""
        began_s, since_s = time.monotonic(), self._runtime.clock.now_s()

        async def one(name):
            await until(lambda: self._works(name, since_s), f"{name} is not ready", give_up_s)
            return time.monotonic() - began_s

        return dict(zip(SERVICES, await asyncio.gather(*map(one, SERVICES)), strict=True))

    async def stored_facts(self):
        with stream_errors("graph"):
            pages = self._client.graph.ListFacts(ListFactsRequest(source=_SOURCE))
            return [fact.triple.head async for page in pages for fact in page.facts]

    async def until_the_graph_has_read(self, position):
        request = GetBriefingRequest(cell="cell", product="gearbox", after_position=position)
        await self._client.graph.GetBriefing(request, timeout=_CALL_S)

    async def _works(self, name, since_s):
        if not (self._cell.cables[f"{name}-nats"].is_in_use and await self._client.healthy(name)):
            return False
        match name:
            case "perception":
                places = self._scene.value.places.values() if self._scene.value else ()
                return any(place.frame_time_s > since_s for place in places)
            case "motion":
                return self._arm.value is not None and self._arm.value.time_s > since_s
            case "state":
                await self._record_a_lot()
            case "graph":
                await self._state_a_fact()
                await self.until_the_graph_has_read(len(self.events))
            case "transfer":
                await self._client.transfer.ListSkills(ListSkillsRequest(), timeout=_CALL_S)
        return True

    async def _keep_writing(self, write):
        while True:
            with suppress(KitterError):
                await write()
            await asyncio.sleep(_WRITE_EVERY_S)

    async def _record_a_lot(self):
        refilled = Refilled(bin="bin-input-shaft", lot=f"lot-{next(self._numbers)}", only=True)
        await self._client.state.RecordRefill(RecordRefillRequest(refilled=refilled), timeout=_CALL_S)
        self.lots.append(refilled.lot)

    async def _state_a_fact(self):
        note = f"note-{next(self._numbers)}"
        fact = statement((note, "written_in", f"page-{note}"), source=_SOURCE)
        await self._client.graph.AddFacts(AddFactsRequest(facts=[fact]), timeout=_CALL_S)
        self.facts.append(note)


async def until(condition, otherwise, within_s=GIVE_UP_S):
    """`condition` may be a coroutine function, whose calls may fail."""
    deadline_s, cause = time.monotonic() + within_s, ""
    while time.monotonic() < deadline_s:
        try:
            if await holds if isawaitable(holds := condition()) else holds:
                return
        except KitterError as error:
            cause = f": {error}"
        await asyncio.sleep(0.1)
    raise Stuck(f"{otherwise} after {within_s:g} s{cause}")
