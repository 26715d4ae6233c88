"""Answer the graph's calls."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeVar

from kitter.errors import Refused
from kitter.knowledge import drafts
from kitter.knowledge.graph import Graph
from kitter.knowledge.store import Store
from kitter.settings import Settings
from kitter.v1 import graph_pb2 as pb
from kitter.v1.drafts_pb2 import ImportRecipeRequest, ImportRecipeResponse
from kitter_graph.follower import Follower
from kitter_graph.importer import Importer
from kitter_graph.uploads import Uploads

Result = TypeVar("Result")

_METHODS = pb.DESCRIPTOR.services_by_name["GraphService"].methods_by_name


class Servicer:
    """A call that has no method here goes to `Graph` as it is."""

    def __init__(self, settings: Settings, store: Store, worker: Executor) -> None:
        """`worker` has one thread, which does all work on the store: calls take turns, and the loop stays free."""
        self._graph = Graph(store)
        self._store = store
        self._worker = worker
        self._importer = Importer()
        self._uploads = Uploads()
        cells = (settings.cell_id, *settings.guest_cells)
        self.followers = {cell: Follower(cell, store, self._in_turn) for cell in cells}

    def __getattr__(self, name: str) -> Callable[[Any, object], Any]:
        return partial(self._stream if _METHODS[name].server_streaming else self._answer, getattr(self._graph, name))

    async def GetBriefing(self, request: pb.GetBriefingRequest, _: object) -> pb.GetBriefingResponse:
        await self._caught_up(request.cell, request.after_position)
        return await self._in_turn(self._graph.GetBriefing, request)

    async def EraseHabits(self, request: pb.EraseHabitsRequest, _: object) -> pb.EraseHabitsResponse:
        if request.after_position:
            await self._caught_up(request.cell, request.after_position)
        return await self._in_turn(self._graph.EraseHabits, request)

    async def ImportRecipe(self, request: ImportRecipeRequest, _: object) -> ImportRecipeResponse:
        job = await self._in_turn(drafts.import_job, self._store, self._uploads.whole(request))
        result = await self._importer.run(job)
        await self._in_turn(drafts.keep_import, self._store, job, result)
        return ImportRecipeResponse(merged=result.merged)

    async def Restore(self, request: pb.RestoreRequest, _: object) -> pb.RestoreResponse:
        request = self._uploads.whole(request)
        request.snapshot.log_positions.clear()
        request.snapshot.log_positions.update({cell: f.position for cell, f in self.followers.items() if f.position})
        return await self._in_turn(self._graph.Restore, request)

    async def Upload(self, request: pb.UploadRequest, _: object) -> pb.UploadResponse:
        self._uploads.add(request)
        return pb.UploadResponse()

    async def _caught_up(self, cell: str, position: int) -> None:
        if cell not in self.followers:
            raise Refused(f"this store does not follow the log of the cell {cell!r}")
        await self.followers[cell].reached(position)

    async def _answer(self, method: Callable[[Any], Result], request: Any, _: object) -> Result:
        return await self._in_turn(method, self._uploads.whole(request))

    async def _stream(self, method: Callable[[Any], list[Result]], request: Any, _: object) -> AsyncIterator[Result]:
        for page in await self._in_turn(method, request):
            yield page

    async def _in_turn(self, work: Callable[..., Result], *arguments: object) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work, *arguments)
