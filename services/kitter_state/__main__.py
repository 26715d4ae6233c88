"""Serve the unit's progress, take people's commands, and publish decisions."""

import asyncio
from collections.abc import AsyncIterator

from kitter.progress import State
from kitter.progress.lots import lots_in
from kitter.progress.words import check_refill, check_start, check_word
from kitter.runtime.service import Runtime, run
from kitter.v1 import state_pb2 as pb
from kitter.v1.events_pb2 import Event
from kitter.v1.state_pb2_grpc import StateServiceServicer, add_StateServiceServicer_to_server
from kitter_state.briefing import brief, take_over
from kitter_state.replica import Replica


class Servicer(StateServiceServicer):
    def __init__(self, runtime: Runtime, replica: Replica) -> None:
        self._runtime = runtime
        self._replica = replica
        self._fixture = list(runtime.cell.places_of("fixture"))
        self._starting = asyncio.Lock()

    async def StartUnit(self, request: pb.StartUnitRequest, _: object) -> pb.StartUnitResponse:
        async with self._starting:  # So that no other unit takes the serial between the briefing and the start.
            await self._settled()
            check_start(self._replica.state, self._fixture)
            started = await brief(self._runtime, request, self._replica.state.position)

            def start(state: State) -> Event:
                check_start(state, self._fixture)
                take_over(started, state)
                return Event(unit_started=started)

            await self._replica.append(start)
        return pb.StartUnitResponse(progress=await self._settled())

    async def Act(self, request: pb.ActRequest, _: object) -> pb.ActResponse:
        def act(state: State) -> Event:
            check_word(state, request.acted)
            return Event(operator_acted=request.acted)

        await self._replica.append(act)
        return pb.ActResponse(progress=await self._settled())

    async def RecordRefill(self, request: pb.RecordRefillRequest, _: object) -> pb.RecordRefillResponse:
        refilled = request.refilled
        refilled.lot = refilled.lot.strip()  # Scanners end a code with a line break.
        check_refill(refilled, self._runtime.cell.places_of("bin"))
        await self._replica.append(lambda _: Event(refilled=refilled))
        return pb.RecordRefillResponse(lots=lots_in(self._replica.state.bench, refilled.bin))

    async def GetProgress(self, request: pb.GetProgressRequest, _: object) -> pb.GetProgressResponse:
        if request.after_position:
            return pb.GetProgressResponse(progress=await self._settled(request.after_position))
        await self._replica.until(lambda: self._replica.caught_up)
        return pb.GetProgressResponse(progress=self._replica.progress())

    async def WatchProgress(
        self, request: pb.WatchProgressRequest, _: object
    ) -> AsyncIterator[pb.WatchProgressResponse]:
        position = 0
        while True:
            progress = await self._settled(position)
            position = progress.position + 1
            yield pb.WatchProgressResponse(progress=progress)

    async def _settled(self, position: int = 0) -> pb.Progress:
        await self._replica.until(lambda: self._replica.settled and self._replica.state.position >= position)
        return self._replica.progress()


async def main(runtime: Runtime) -> None:
    replica = Replica(runtime.log, runtime.clock)
    servicer = Servicer(runtime, replica)
    async with asyncio.TaskGroup() as tasks:
        for loop in (replica.follow_log, replica.publish_decisions, replica.tick):
            tasks.create_task(loop())
        await runtime.serve(add_StateServiceServicer_to_server, servicer, ready=lambda: replica.caught_up)


if __name__ == "__main__":
    run("state", main)
