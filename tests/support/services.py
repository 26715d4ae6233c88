"""Real services on a real nats-server, with the test standing in for the camera."""

import asyncio
from contextlib import asynccontextmanager
from functools import partial

from kitter.example import gearbox
from kitter.launch.launcher import launch
from kitter.settings import Settings
from kitter.simulation.layout import simulated_cell
from kitter.v1.events_pb2 import Event
from kitter.v1.observations_pb2 import Observed, PlaceView
from kitter.v1.state_pb2 import GetProgressRequest
from kitter_cli.cells import write_cell


@asynccontextmanager
async def running(home, *services, recipes=()):
    cell = simulated_cell([gearbox(), *recipes], "127.0.0.2", 1)
    async with launch(Settings(home=home), services, "simulated", partial(write_cell, cell=cell)) as runtime:
        yield runtime


async def show(runtime, **fixture):
    """Report an empty tray and these parts on the fixture. Returns the progress that follows."""
    places = {name: PlaceView(visible=True) for name in runtime.cell.places_of("slot")}
    places |= {name: PlaceView(visible=True, counts=fixture) for name in runtime.cell.places_of("fixture")}
    event = await runtime.log.publish(Event(observed=Observed(places=places, frame_time_s=runtime.clock.now_s())))
    return (await runtime.client.state.GetProgress(GetProgressRequest(after_position=event.position))).progress


async def until(condition):
    async with asyncio.timeout(60):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.05)
