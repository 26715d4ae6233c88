"""What the fault run has found, each in the least cell that shows it."""

import asyncio
import math
import os
import signal
import subprocess
import sys
from contextlib import aclosing, suppress

import pytest

from faults.machine import Cable
from kitter.client import AsyncClient
from kitter.errors import Unavailable
from kitter.launch import process
from kitter.launch.running import find_running
from kitter.runtime.bus import connect
from kitter.runtime.log import MAX_LOG_BYTES
from kitter.v1.events_pb2 import Event, PartRequested, Ticked, UnitStarted
from kitter.v1.graph_pb2 import GetBriefingRequest
from kitter.v1.moves_pb2 import MoveEnded
from kitter.v1.recipe_pb2 import Recipe, Step
from kitter.v1.state_pb2 import GetProgressRequest, StartUnitRequest
from kitter.v1.transfer_pb2 import Action, Task
from support.services import running, show, until


async def forge(runtime, subject, event):
    payload = event if isinstance(event, bytes) else event.SerializeToString()
    return (await runtime.bus.jetstream().publish(f"kitter.cell.log.{subject}", payload)).seq


async def reconfigure(runtime, **changes):
    jetstream = runtime.bus.jetstream()
    await jetstream.update_stream((await jetstream.stream_info(runtime.log.stream)).config, **changes)


async def alarms(runtime):
    return sorted([event.alarm_raised.position async for event in runtime.log.history(kind="alarm_raised")])


async def test_an_entry_is_an_event_only_when_it_is_whole_and_under_its_own_subject(own_home):
    async with running(own_home) as runtime:
        true = await runtime.log.publish(Event(ticked=Ticked()))
        await forge(runtime, "alarm_raised", Event(id="a", part_requested=PartRequested()))
        await forge(runtime, "no.such.kind", Event(id="b", ticked=Ticked()))
        for broken in ({}, {"id": "c", "time_s": math.nan}, {"id": "d", "wall_time": {"seconds": 2**60}}):
            await forge(runtime, "ticked", Event(ticked=Ticked(), **broken))
        await forge(runtime, "ticked", b"\xff")
        assert [event async for event in runtime.log.history()] == [true, *(Event(position=n) for n in range(2, 8))]
        assert [event async for event in runtime.log.history(kind="ticked")] == [true]
        assert (await runtime.log.last("ticked"), await runtime.log.last("alarm_raised")) == (true, None)


async def test_entries_that_cannot_be_handled_raise_one_alarm_each_and_the_unit_goes_on(own_home):
    async with running(own_home, "state", "graph", "transfer") as runtime:
        await reconfigure(runtime, duplicate_window=0.1)
        await show(runtime)
        await runtime.client.state.StartUnit(StartUnitRequest(product="gearbox", serial="U1"))
        endless = MoveEnded(request_id="r", started_at_s=-math.inf, task=Task(actions=[Action()]))
        bad = [
            await forge(runtime, "unit_started", b"\xff"),
            await forge(runtime, "move_ended", Event(id="e", move_ended=endless)),
        ]
        await until(lambda: _are(alarms(runtime), bad))
        await asyncio.sleep(0.3)
        os.kill(find_running(runtime.home).pids["state"], signal.SIGKILL)
        await until(lambda: _answers(show(runtime)))
        assert (await show(runtime)).serial == "U1"
        assert await alarms(runtime) == bad

        pids = find_running(runtime.home).pids
        knotted = UnitStarted(serial="U2", recipe=Recipe(steps=[Step(id="a", after=["a", "unknown"])]))
        bad.append((await runtime.log.publish(Event(unit_started=knotted))).position)
        await until(lambda: _are(alarms(runtime), bad))
        await runtime.client.graph.GetBriefing(
            GetBriefingRequest(cell="cell", product="gearbox", after_position=bad[-1])
        )
        assert find_running(runtime.home).pids == pids


async def test_a_full_log_is_waited_out_and_a_lost_answer_does_not_log_twice(own_home, monkeypatch):
    async with running(own_home) as runtime:
        log = runtime.log
        await reconfigure(runtime, max_bytes=1, duplicate_window=0.1)
        publishing = asyncio.create_task(log.publish(Event(ticked=Ticked())))
        await until(lambda: asyncio.sleep(0, log.is_refusing))
        await reconfigure(runtime, max_bytes=MAX_LOG_BYTES)
        assert ((await publishing).position, log.is_refusing) == (1, False)

        async def store_and_lose_the_answer(*arguments):
            monkeypatch.undo()
            await log._store(*arguments)
            await asyncio.sleep(0.5)  # The server forgets the id.
            raise TimeoutError

        monkeypatch.setattr(log, "_store", store_and_lose_the_answer)
        assert (await log.publish(Event(ticked=Ticked()))).position == (await log.extent()).last == 2


async def test_links_that_fall_silent_are_replaced(own_home):
    async with running(own_home, "state") as runtime:
        addresses, secret = runtime.settings.addresses, runtime.home.secret()
        async with Cable.to(addresses["nats"]) as to_nats, Cable.to(addresses["state"]) as to_state:
            bus, client = (
                await connect(to_nats.address, secret, "test"),
                AsyncClient({"state": to_state.address}, secret, "cell"),
            )
            await client.state.GetProgress(GetProgressRequest())
            to_nats.silence()
            to_state.silence()
            flood = asyncio.gather(*(bus.publish("unread", bytes(10**6)) for _ in range(20)))  # More than TCP holds.
            await until(lambda: _answers(client.state.GetProgress(GetProgressRequest(), timeout=1)))
            await until(lambda: asyncio.sleep(0, bus.stats["reconnects"] and bus.is_connected))
            flood.cancel()
            await client.close()
            await bus.close()


async def test_a_busy_follower_can_be_cancelled_at_any_moment(own_home):
    async with running(own_home) as runtime:
        for _ in range(50):
            await runtime.log.publish(Event(ticked=Ticked()))

        async def read(begun):
            async with aclosing(runtime.log.follow()) as events:
                async for _ in events:
                    begun.set()

        for turns in range(10):
            reader = asyncio.create_task(read(begun := asyncio.Event()))
            await begun.wait()
            for _ in range(turns):
                await asyncio.sleep(0)
            reader.cancel()
            assert (await asyncio.wait([reader], timeout=10))[0], turns


def test_a_service_whose_output_is_on_a_full_disk_lives_on():
    script = """
import logging, structlog
from kitter.runtime import service
async def say(*_):
    structlog.get_logger().error("lost")
    logging.getLogger("library").error("lost too")
    print("alive")
service._until_signalled = say
service.run("state", None)
"""
    run = subprocess.run(["sh", "-c", '"$0" -c "$1" 2>/dev/full', sys.executable, script], capture_output=True)
    assert run.stdout == b"alive\n"


async def test_a_process_that_has_once_stayed_up_is_never_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "_SHORT_LIFE_S", 1)
    monkeypatch.setattr(process, "_MOST_SHORT_LIVES", 2)
    script, starts = f"test -e {tmp_path}/ran || sleep 1.1; touch {tmp_path}/ran; exit 1", []
    supervised = process.Supervised("flaky", ["/bin/sh", "-c", script], os.environ, tmp_path / "output")
    keeping = asyncio.create_task(supervised.keep_running(lambda: starts.append(supervised.pid)))
    await until(lambda: asyncio.sleep(0, len(starts) > 3 or keeping.done()))
    keeping.cancel()
    with pytest.raises(asyncio.CancelledError):
        await keeping


async def _are(asked, expected):
    return await asked == expected


async def _answers(call):
    with suppress(Unavailable):
        return await call
