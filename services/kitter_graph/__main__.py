"""Serve the store, and follow the log to keep each finished unit."""

import asyncio

from kitter.errors import Refused, Unavailable
from kitter.knowledge.graph import Graph
from kitter.knowledge.sqlite import open_sqlite
from kitter.recipes.wire import from_message
from kitter.runtime.service import Runtime, run
from kitter.v1 import graph_pb2 as pb
from kitter.v1.events_pb2 import AlarmRaised, Event
from kitter.v1.graph_pb2_grpc import GraphServiceServicer, add_GraphServiceServicer_to_server


class Servicer(GraphServiceServicer):
    def __init__(self, runtime: Runtime, graph: Graph) -> None:
        self._runtime = runtime
        self._graph = graph
        self._position = graph.log_position(runtime.settings.cell_id)
        self._advanced = asyncio.Condition()

    async def follow_log(self) -> None:
        log, cell = self._runtime.log, self._runtime.settings.cell_id
        if self._position > log.end_at_start:
            raise Unavailable(f"the store has read the log to {self._position}, past its end; restore the two together")
        async for event in log.follow(self._position):
            if event.position != self._position + 1:
                raise Unavailable(f"the log has a gap between positions {self._position} and {event.position}")
            if event.HasField("unit_finished"):
                try:
                    self._graph.keep_unit(cell, event)
                except Refused as refusal:
                    await log.publish(Event(alarm_raised=AlarmRaised(position=event.position, detail=str(refusal))))
            async with self._advanced:
                self._position = event.position
                self._advanced.notify_all()

    async def ReleaseRecipe(self, request: pb.ReleaseRecipeRequest, _: object) -> pb.ReleaseRecipeResponse:
        return pb.ReleaseRecipeResponse(version=self._graph.release(from_message(request.recipe)))

    async def GetRecipe(self, request: pb.GetRecipeRequest, _: object) -> pb.GetRecipeResponse:
        return pb.GetRecipeResponse(recipe=self._graph.recipe(request.product, request.version))

    async def ListProducts(self, request: pb.ListProductsRequest, _: object) -> pb.ListProductsResponse:
        return pb.ListProductsResponse(products=self._graph.products())

    async def GetBriefing(self, request: pb.GetBriefingRequest, _: object) -> pb.GetBriefingResponse:
        if request.cell != self._runtime.settings.cell_id:
            raise Refused(f"this store does not follow the log of the cell {request.cell!r}")
        async with self._advanced:
            await self._advanced.wait_for(lambda: self._position >= request.after_position)
        return self._graph.briefing(request.product, request.serial, request.order)

    async def GetUnit(self, request: pb.GetUnitRequest, _: object) -> pb.GetUnitResponse:
        return pb.GetUnitResponse(unit=self._graph.unit(request.serial))

    async def ListFacts(self, request: pb.ListFactsRequest, _: object) -> pb.ListFactsResponse:
        return pb.ListFactsResponse(facts=self._graph.facts(request.pattern))


async def main(runtime: Runtime) -> None:
    with open_sqlite(runtime.home.graph) as store:
        servicer = Servicer(runtime, Graph(store))
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(servicer.follow_log())
            await runtime.serve(add_GraphServiceServicer_to_server, servicer)


if __name__ == "__main__":
    run("graph", main)
