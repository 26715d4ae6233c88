"""Answer the graph's calls, and follow the log to keep each finished unit, approval and execution."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeVar

import structlog

from kitter.errors import BadInput, Refused, Unavailable
from kitter.knowledge.experience import keep_approval, keep_instance
from kitter.knowledge.graph import Graph
from kitter.knowledge.store import Store
from kitter.knowledge.units import keep_unit
from kitter.runtime.service import Runtime
from kitter.v1 import graph_pb2 as pb
from kitter.v1.events_pb2 import AlarmRaised, Event
from kitter_graph.uploads import Uploads

Result = TypeVar("Result")
Keeper = Callable[[Store, str, Event], None]

RETRY_S = 1.0
_KEEPERS: dict[str | None, Keeper] = {
    "unit_finished": keep_unit,
    "task_approved": keep_approval,
    "move_ended": keep_instance,
}
_METHODS = pb.DESCRIPTOR.services_by_name["GraphService"].methods_by_name

logger = structlog.get_logger()


class Servicer:
    """A call that has no method here goes to `Graph` as it is."""

    def __init__(self, runtime: Runtime, store: Store, worker: Executor) -> None:
        """`worker` has one thread, which does all work on the store: calls take turns, and the loop stays free."""
        self._runtime = runtime
        self._store = store
        self._graph = Graph(store)
        self._worker = worker
        self._uploads = Uploads()
        self._position = store.log_positions().get(runtime.settings.cell_id, 0)
        self._advanced = asyncio.Condition()
        self.is_stalled = False

    def __getattr__(self, name: str) -> Callable[[Any, object], Any]:
        return partial(self._stream if _METHODS[name].server_streaming else self._answer, getattr(self._graph, name))

    async def follow_log(self) -> None:
        log, cell = self._runtime.log, self._runtime.settings.cell_id
        if self._position > log.end_at_start:
            raise Unavailable(
                f"the store has read the log to {self._position}, past its end; restore the two together, "
                "or restore the graph with --new-log"
            )
        async for event in log.follow(self._position):
            if event.position != self._position + 1:
                raise Unavailable(f"the log has a gap between positions {self._position} and {event.position}")
            if keep := _KEEPERS.get(event.WhichOneof("kind")):
                await self._keep(keep, cell, event)
            async with self._advanced:
                self._position = event.position
                self._advanced.notify_all()

    async def GetBriefing(self, request: pb.GetBriefingRequest, _: object) -> pb.GetBriefingResponse:
        if request.cell != self._runtime.settings.cell_id:
            raise Refused(f"this store does not follow the log of the cell {request.cell!r}")
        await self._caught_up(request.after_position)
        return await self._in_turn(self._graph.GetBriefing, request)

    async def EraseHabits(self, request: pb.EraseHabitsRequest, _: object) -> pb.EraseHabitsResponse:
        await self._caught_up(request.after_position)
        return await self._in_turn(self._graph.EraseHabits, request)

    async def Restore(self, request: pb.RestoreRequest, _: object) -> pb.RestoreResponse:
        request = self._uploads.whole(request)
        request.snapshot.log_positions.clear()
        if self._position:
            request.snapshot.log_positions[self._runtime.settings.cell_id] = self._position
        return await self._in_turn(self._graph.Restore, request)

    async def Upload(self, request: pb.UploadRequest, _: object) -> pb.UploadResponse:
        self._uploads.add(request)
        return pb.UploadResponse()

    async def _caught_up(self, position: int) -> None:
        async with self._advanced:
            await self._advanced.wait_for(lambda: self._position >= position)

    async def _keep(self, keep: Keeper, cell: str, event: Event) -> None:
        """Waits for a store that is away: the event is safe in the log, and the cell need not stop."""
        while True:
            try:
                await self._in_turn(keep, self._store, cell, event)
                break
            except (BadInput, Refused) as refusal:
                alarm = AlarmRaised(position=event.position, detail=str(refusal))
                await self._runtime.log.publish(Event(alarm_raised=alarm))
                break
            except Unavailable as error:
                logger.warning("an event waits for the store", cause=str(error))
                self.is_stalled = True
                await asyncio.sleep(RETRY_S)
        self.is_stalled = False

    async def _answer(self, method: Callable[[Any], Result], request: Any, _: object) -> Result:
        return await self._in_turn(method, self._uploads.whole(request))

    async def _stream(self, method: Callable[[Any], list[Result]], request: Any, _: object) -> AsyncIterator[Result]:
        for page in await self._in_turn(method, request):
            yield page

    async def _in_turn(self, work: Callable[..., Result], *arguments: object) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work, *arguments)
