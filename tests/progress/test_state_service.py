import asyncio
import os
import signal

import pytest

from kitter.errors import NotFound, Refused
from kitter.example import demo_variant, gearbox
from kitter.launch.running import find_running
from kitter.recipes.wire import to_message
from kitter.recordings.replay import replay
from kitter.v1 import events_pb2 as pb
from kitter.v1 import moves_pb2
from kitter.v1.graph_pb2 import GetUnitRequest, ReleaseRecipeRequest
from kitter.v1.state_pb2 import ActRequest, GetProgressRequest, StartUnitRequest
from support.services import running, show, until


async def act(runtime, serial, **action):
    return (await runtime.client.state.Act(ActRequest(acted=pb.OperatorActed(serial=serial, **action)))).progress


async def test_a_unit_from_its_start_to_its_record(own_home):
    async with running(own_home, "state", "graph", "transfer") as runtime:
        state = runtime.client.state
        start = StartUnitRequest(product="gearbox", serial="007", operator="Ada Lovelace")
        with pytest.raises(Refused, match="cannot see"):
            await state.StartUnit(start)
        await show(runtime, cover=1)
        with pytest.raises(Refused, match="not empty: it holds cover"):
            await state.StartUnit(start)
        await show(runtime)
        with pytest.raises(NotFound, match="did you mean 'gearbox'"):
            await state.StartUnit(StartUnitRequest(product="gerbox"))

        await state.StartUnit(start)
        presses = await asyncio.gather(
            *(act(runtime, "007", done="place-housing") for _ in "123"), return_exceptions=True
        )
        assert sorted(isinstance(press, Refused) for press in presses) == [False, True, True]
        for step in gearbox().steps[1:]:
            progress = await act(runtime, "007", done=step.id)
        assert not progress.serial
        assert (await state.StartUnit(start)).progress.rework == 1
        unit = (await runtime.client.graph.GetUnit(GetUnitRequest(serial="007"))).unit
        assert [each.step for each in unit.steps] == [step.id for step in gearbox().steps]

        log = [event async for event in runtime.log.history()]
        assert replay(log).differences == []
        assert b"Lovelace" not in b"".join(event.SerializeToString() for event in log)


async def test_a_unit_under_way_survives_the_death_of_every_process(own_home):
    async with running(own_home, "state", "graph", "transfer") as runtime:
        await show(runtime)
        await runtime.client.state.StartUnit(StartUnitRequest(product="gearbox", serial="U1"))
        await show(runtime, housing=1)
        await until(lambda: runtime.log.last("step_completed"))
        before = await show(runtime, housing=1)
        for pid in find_running(runtime.home).pids.values():
            os.kill(pid, signal.SIGKILL)
        await runtime.log.publish(pb.Event(robot_resumed=moves_pb2.RobotResumed(epoch="e")))
        await until(lambda: runtime.client.healthy("state"))
        after = await show(runtime, housing=1)
        assert (after.serial, after.steps) == ("U1", before.steps)
        assert after.bench.request.part == "ball-bearing"


async def test_without_inference_the_operator_is_asked_and_the_answer_holds_for_the_order(own_home):
    complete, with_gap = demo_variant()
    async with running(own_home, "state", "graph", "transfer", recipes=[complete]) as runtime:
        await runtime.client.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(with_gap)))
        await show(runtime)

        async def start(serial, order):
            request = StartUnitRequest(product=with_gap.product, serial=serial, order=order)
            progress = (await runtime.client.state.StartUnit(request)).progress
            return next(entry.origin for entry in progress.steps if entry.step.id == "fit-gear")

        assert await start("U1", "A") == pb.ORIGIN_UNSPECIFIED
        await act(runtime, "U1", picks={"step": "fit-gear", "parts": [{"part": "helical-gear", "count": 1}]})
        for step in with_gap.steps:
            await act(runtime, "U1", done=step.id)
        assert await start("U2", "A") == pb.ORIGIN_OPERATOR
        await act(runtime, "U2", scrap="a test")
        assert await start("U3", "B") == pb.ORIGIN_UNSPECIFIED


async def test_an_entry_that_is_no_event_is_kept_and_raises_an_alarm(own_home):
    async with running(own_home, "state") as runtime:
        await runtime.bus.jetstream().publish("kitter.cell.log.observed", b"\xff not protobuf")
        await until(lambda: runtime.log.last("alarm_raised"))
        assert (await runtime.log.last("alarm_raised")).alarm_raised.position == 1
        assert (await runtime.client.state.GetProgress(GetProgressRequest(after_position=2))).progress.position == 2
