"""Serve the unit's progress, take people's commands, and publish decisions."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

import grpc

from kitter.files.names import check_text
from kitter.progress import State, words
from kitter.progress.acts import reading_key
from kitter.progress.people import pseudonym
from kitter.runtime.service import Runtime, run
from kitter.upgrades.erasure import erase_from_shelf
from kitter.v1 import state_pb2 as pb
from kitter.v1.events_pb2 import Event, ProblemReported
from kitter.v1.experience_pb2 import TaskApproved
from kitter.v1.graph_pb2 import EraseHabitsRequest
from kitter.v1.setup_pb2_grpc import add_SetupServiceServicer_to_server
from kitter.v1.state_pb2_grpc import StateServiceServicer, add_StateServiceServicer_to_server
from kitter_state.briefing import Briefer, take_over
from kitter_state.replica import Replica
from kitter_state.setup_keeper import SetupKeeper
from kitter_state.setup_servicer import SetupServicer


class _AlreadyLogged(Exception):
    pass


class Servicer(StateServiceServicer):
    def __init__(self, runtime: Runtime, replica: Replica, keeper: SetupKeeper) -> None:
        self._runtime = runtime
        self._replica = replica
        self._briefer = Briefer(runtime)
        self._keeper = keeper

    async def StartUnit(self, request: pb.StartUnitRequest, _: object) -> pb.StartUnitResponse:
        async with self._keeper.between_units:  # So that neither the serial nor the set-up changes after the briefing.
            await self._replica.until(lambda: self._replica.settled)
            words.check_idle(self._replica.state)
            await self._keeper.require_ready()
            started = await self._briefer.brief(request, self._replica.state.position)

            def start(state: State) -> Event:
                words.check_idle(state)
                if not started.rework:
                    words.check_fixture(state, started.fixture, half_built=started.half_built)
                take_over(started, state, self._runtime.cell)
                return Event(unit_started=started)

            await self._replica.append(start)
        return pb.StartUnitResponse(progress=await self._settled())

    async def Act(self, request: pb.ActRequest, _: object) -> pb.ActResponse:
        def act(state: State) -> Event:
            words.check_word(state, request.acted)
            event = Event(operator_acted=request.acted)
            if request.acted.operator:
                event.operator_acted.operator = self._pseudonym(request.acted.operator)
            return event

        await self._replica.append(act)
        return pb.ActResponse(progress=await self._settled())

    async def RecordRefill(self, request: pb.RecordRefillRequest, _: object) -> pb.RecordRefillResponse:
        refilled = request.refilled
        refilled.lot = refilled.lot.strip()  # Scanners end a code with a line break.
        words.check_refill(refilled, self._runtime.cell.places_of("bin"))
        await self._replica.append(lambda _: Event(refilled=refilled))
        return pb.RecordRefillResponse(lots=self._replica.state.bench.lots_in(refilled.bin))

    async def ReportValue(self, request: pb.ReportValueRequest, _: object) -> pb.ReportValueResponse:
        key = reading_key(request.measured)

        def report(state: State) -> Event:
            if request.measured.id and key in state.readings:
                raise _AlreadyLogged
            return Event(measured=words.place_value(state, request.measured))

        with suppress(_AlreadyLogged):
            await self._replica.append(report)
        step, within_limits = self._replica.state.readings[key]
        return pb.ReportValueResponse(step=step, within_limits=within_limits)

    async def Approve(self, request: pb.ApproveRequest, _: object) -> pb.ApproveResponse:
        def approve(state: State) -> Event:
            task, operator = words.approval(state, request.serial, request.task)
            return Event(task_approved=TaskApproved(task=task, operator=operator))

        await self._replica.append(approve)
        return pb.ApproveResponse()

    async def ReportProblem(self, request: pb.ReportProblemRequest, _: object) -> pb.ReportProblemResponse:
        check_text("report", text := request.text.strip())

        def report(state: State) -> Event:
            return Event(problem_reported=ProblemReported(serial=state.unit.serial if state.unit else "", text=text))

        logged = await self._replica.append(report)
        return pb.ReportProblemResponse(position=logged.position)

    async def EraseOperator(self, request: pb.EraseOperatorRequest, _: object) -> pb.EraseOperatorResponse:
        words.check_given("operator's name or badge", request.operator)
        await self._replica.until(lambda: self._replica.settled)
        cell, position = self._runtime.settings.cell_id, self._replica.state.position
        await asyncio.to_thread(erase_from_shelf, self._runtime.settings, request.operator)
        erase = EraseHabitsRequest(operator=self._pseudonym(request.operator), cell=cell, after_position=position)
        return pb.EraseOperatorResponse(units=(await self._runtime.client.graph.EraseHabits(erase, timeout=120)).units)

    async def WatchUnits(self, request: pb.WatchUnitsRequest, _: object) -> AsyncIterator[pb.WatchUnitsResponse]:
        await self._replica.until(lambda: self._replica.caught_up)
        after = request.after_position if request.HasField("after_position") else self._replica.state.position
        async with aclosing(self._runtime.log.follow(after, "unit_finished")) as events:
            async for event in events:
                yield pb.WatchUnitsResponse(position=event.position, unit=event.unit_finished)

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

    def _pseudonym(self, operator: str) -> str:
        return pseudonym(operator, self._runtime.home.secret())


async def main(runtime: Runtime) -> None:
    replica = Replica(runtime.log, runtime.clock)
    keeper = SetupKeeper(runtime, replica)

    def add_to_server(servicer: Servicer, server: grpc.aio.Server) -> None:
        add_StateServiceServicer_to_server(servicer, server)
        add_SetupServiceServicer_to_server(SetupServicer(runtime, replica, keeper), server)

    servicer = Servicer(runtime, replica, keeper)
    async with asyncio.TaskGroup() as tasks:
        for loop in (
            replica.follow_log,
            replica.publish_decisions,
            replica.raise_alarms,
            replica.tick,
            keeper.log_what_changed_meanwhile,
        ):
            tasks.create_task(loop())
        await runtime.serve(add_to_server, servicer, ready=lambda: replica.caught_up)


if __name__ == "__main__":
    run("state", main)
