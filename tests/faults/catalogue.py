"""The faults. Each is a coroutine on the cell, which returns at the fault's end."""

import asyncio
import math
import re
from collections.abc import Callable
from typing import NamedTuple

import typer

from kitter.access.identity import SERVICES
from kitter.runtime.log import MAX_LOG_BYTES
from kitter.v1 import simulator_pb2 as simulator
from kitter.v1.events_pb2 import Event, Ticked

HOUR_S = 3600
_IN_THE_LOOP = ("perception", "state", "motion", "graph")


class Fault(NamedTuple):
    kind: str
    words: str
    happen: Callable


def drawn(random, count, only):
    faults = []
    while len(faults) < count:
        if not (matching := [fault for fault in _deck(random) if re.search(only, fault.words)]):
            raise typer.BadParameter(f"no fault matches {only!r}")
        faults += matching
    return faults[:count]


def _deck(random):
    """Fifty faults, with their targets and lengths drawn, in a drawn order."""

    def seconds(most):
        return round(math.exp(random.uniform(math.log(0.3), math.log(most))), 1)

    processes, to_nats = (*SERVICES, "nats", "neo4j"), [f"{name}-nats" for name in _IN_THE_LOOP]
    faults = [
        *(kill(name) for name in processes),
        Fault("kill", "kill the process that runs ur_rtde", _kill_robot_link),
        kill_while_away(random.choice(_IN_THE_LOOP), "nats"),
        kill_while_away("graph", "neo4j"),
        *(freeze(name, seconds(10)) for name in processes),
        *(close(name) for name in (*to_nats, "neo4j")),
        close(),
        silence(random.choice(to_nats)),
        silence(f"{random.choice(SERVICES)}-nats", random.choice(_IN_THE_LOOP)),
        silence("neo4j"),
        cut_robot_link(0),
        cut_robot_link(seconds(4)),
        stall_camera(),
        unplug_camera(seconds(15)),
        fill_disk(2 + seconds(10)),
        fill_log(2 + seconds(10)),
        fill_neo4j(2 + seconds(5)),
        *(step_clock(random.choice((HOUR_S, -HOUR_S))) for _ in range(3)),
        *(malformed(form, random.randbytes(40)) for form in _MALFORMED),
    ]
    random.shuffle(faults)
    return faults


def short_deck(random):
    """One of each kind, and every process killed."""
    faults = [
        *(kill(*pair) for pair in zip(_IN_THE_LOOP, sorted(set(SERVICES) - set(_IN_THE_LOOP)), strict=True)),
        *(
            kill("nats"),
            kill_while_away("graph", "neo4j"),
            freeze("motion", 1),
            close(),
            unplug_camera(1),
            fill_disk(3),
        ),
        *(step_clock(HOUR_S), malformed("a request under another subject", b"")),
    ]
    random.shuffle(faults)
    return faults


def kill(*names):
    async def happen(cell):
        for name in names:
            async with cell.away(name):
                pass
        if "neo4j" in names:
            await cell.until_neo4j_answers()

    return Fault("kill", f"kill {' and '.join(names)}", happen)


async def _kill_robot_link(cell):
    cell.kill_robot_link()


def kill_while_away(name, store):
    async def happen(cell):
        async with cell.away(store):
            await kill(name).happen(cell)
            await asyncio.sleep(4)
        if store == "neo4j":
            await cell.until_neo4j_answers()

    return Fault("kill", f"kill {store}, and then {name} before it is back", happen)


def nats_away(seconds):
    async def happen(cell):
        async with cell.away("nats"):
            await asyncio.sleep(seconds)

    return Fault("outage", f"NATS is away for {seconds} s", happen)


def freeze(name, seconds):
    async def happen(cell):
        async with cell.frozen(name):
            await asyncio.sleep(seconds)

    return Fault("freeze", f"freeze {name} for {seconds} s", happen)


def close(*cables):
    async def happen(cell):
        for name in cables or cell.cables:
            cell.cables[name].close()
        await asyncio.sleep(0.1)

    return Fault("connection", f"close {' and '.join(cables) or 'every cable'}", happen)


def silence(*cables):
    async def happen(cell):
        for name in cables:
            cell.cables[name].silence()

    return Fault("connection", f"silence {' and '.join(cables)} for good", happen)


def cut_robot_link(seconds):
    async def happen(cell):
        mishap = simulator.MISHAP_ROBOT_LINK_SILENT if seconds else simulator.MISHAP_ROBOT_LINK_CLOSED
        await cell.runtime.client.simulator.CauseMishap(simulator.CauseMishapRequest(mishap=mishap, duration_s=seconds))

    return Fault("connection", f"silence the robot for {seconds} s" if seconds else "close the robot's link", happen)


def stall_camera():
    return silence("camera")._replace(kind="camera", words="the camera's stream stops, and stays open")


def unplug_camera(seconds):
    async def happen(cell):
        camera = cell.cables["camera"]
        camera.is_plugged = False
        camera.close()
        await asyncio.sleep(seconds)
        camera.is_plugged = True

    return Fault("camera", f"unplug the camera for {seconds} s", happen)


def fill_disk(seconds):
    async def happen(cell):
        with cell.disk.full():
            await asyncio.sleep(seconds)

    return Fault("full store", f"the disk of the log and the frames is full for {seconds:g} s", happen)


def fill_log(seconds):
    async def happen(cell):
        jetstream = cell.runtime.bus.jetstream()
        # A limit below the log's size would trim it, so its writers stand still while the size is read and set.
        async with cell.frozen("state"), cell.frozen("motion"), cell.frozen("perception"):
            await asyncio.sleep(0.1)
            stream = await jetstream.stream_info(cell.runtime.log.stream)
            await jetstream.update_stream(stream.config, max_bytes=stream.state.bytes + 1)
        await asyncio.sleep(seconds)
        await jetstream.update_stream(stream.config, max_bytes=MAX_LOG_BYTES)

    return Fault("full store", f"the log is at its limit for {seconds:g} s", happen)


def fill_neo4j(seconds):
    async def happen(cell):
        with cell.neo4j_disk.full():
            await asyncio.sleep(seconds)
        await kill("neo4j").happen(cell)  # After a failed write it takes no other until it is restarted.

    return Fault("full store", f"Neo4j's disk is full for {seconds:g} s", happen)


def step_clock(seconds):
    async def happen(cell):
        cell.wall_clock.step(-cell.wall_clock.offset_s or seconds)

    return Fault("clock", "step the wall clock by an hour", happen)


async def _stolen_request(cell):
    """The robot would carry it out, were it taken for an event."""
    event = await cell.runtime.log.last("part_requested") or Event(ticked=Ticked())
    event.id, event.time_s = "forged", cell.runtime.clock.now_s()
    return event.SerializeToString()


_MALFORMED = {
    "noise": ("observed", None),
    "noise as a unit's start, and a restart of state": ("unit_started", None),
    "noise under a subject that no event has": ("no.such.kind", None),
    "an event at no time": ("ticked", Event(id="timeless", time_s=math.nan, ticked=Ticked()).SerializeToString()),
    "a request under another subject": ("alarm_raised", _stolen_request),
    "an empty entry": ("move_ended", b""),
}


def malformed(form, noise):
    async def happen(cell):
        subject, payload = _MALFORMED[form]
        payload = noise if payload is None else await payload(cell) if callable(payload) else payload
        await cell.runtime.bus.jetstream().publish(f"kitter.cell.log.{subject}", payload)
        for topic in ("scene", "arm", "video") if payload is noise else ():
            await cell.runtime.bus.publish(f"kitter.cell.live.{topic}", noise)
        if subject == "unit_started":
            await kill("state").happen(cell)

    return Fault("malformed event", f"publish {form}", happen)
