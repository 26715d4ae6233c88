"""The simulated devices alone, for `kitter up`: `python -m kitter_simulator.devices SCENARIO HOST`."""

import asyncio
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from kitter.cell.file import read_cell
from kitter.client import AsyncClient
from kitter.errors import KitterError, NotFound, unknown_name
from kitter.home import Home
from kitter.launch.running import find_running
from kitter.runtime.clock import Clock
from kitter.settings import read_settings
from kitter.simulation.fixture import Seating
from kitter.simulation.items import Item, shapes_of
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.mishaps import Mishaps
from kitter.simulation.operator.attended import attend
from kitter.simulation.operator.guiding import Guide
from kitter.simulation.operator.hands import Hands
from kitter.simulation.operator.station import Station
from kitter.simulation.pace import keep_pace
from kitter.simulation.scenario import Scenario, read_scenario
from kitter.simulation.ur import serving
from kitter.simulation.world import World
from kitter_simulator.camera import CameraStream
from kitter_simulator.screen import CellScreen

_LOOK_EVERY_REAL_S = 0.5
_TYPED = """What you would do with your hands, you can type:
  X Y Z      move the held arm's fingertips there, in whole millimetres
  home       move the held arm home
  fit STEP   put a step's parts on the fixture
  clear      empty the fixture"""


async def main(scenario: Scenario, host: str) -> None:
    task, settings = asyncio.current_task(), read_settings()
    assert task is not None
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
    clock, shapes = Clock(settings.clock_rate), shapes_of(scenario.recipes)
    cell = simulated_cell(scenario.recipes, host, clock.rate)
    world = World(cell, scenario.seed, clock.now_s(), lambda placement: None, shapes)
    camera = CameraStream(cell, clock, scenario.seed, shapes.values())
    hands, guide = Hands(world, clock), Guide(world, clock)
    with suppress(asyncio.CancelledError):
        async with serving(world.controller, host), asyncio.TaskGroup() as tasks:
            tasks.create_task(keep_pace(world, clock, _tell))
            tasks.create_task(camera.run(lambda: guide.with_board(world.snapshot(hands.person()))))
            while not camera.live:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            print(f"The devices are ready at {host}.", flush=True)
            tasks.create_task(_obey_the_terminal(scenario, world, guide))
            await _lend_hands(scenario, Home(settings.home), world, hands, guide, clock)


async def _lend_hands(
    scenario: Scenario, home: Home, world: World, hands: Hands, guide: Guide, clock: Clock
) -> NoReturn:
    """To each cell in turn that runs from `home` on these very devices."""
    while True:
        await asyncio.sleep(_LOOK_EVERY_REAL_S)
        if not (running := find_running(home)) or not _runs_on(home, world):
            continue
        client = AsyncClient(running.addresses, home.secret(), running.cell_id)
        screen = CellScreen(client, clock)
        try:
            async with asyncio.TaskGroup() as tasks:
                station = Station(world, hands, screen, clock, Mishaps(world, clock))
                working = [*map(tasks.create_task, (attend(scenario.recipes, station), guide.help_calibrate(screen)))]
                while (now := find_running(home)) and now.addresses == running.addresses:  # noqa: ASYNC110
                    await asyncio.sleep(_LOOK_EVERY_REAL_S)
                for each in working:
                    each.cancel()
        finally:
            await client.close()
        await hands.rest()


def _runs_on(home: Home, world: World) -> bool:
    with suppress(KitterError):
        sources = [camera.source for camera in read_cell(home.run / "cell.yaml").cameras.values()]
        return home.kind() == "simulated" and world.cell.cameras[CAMERA].source in sources
    return False


async def _obey_the_terminal(scenario: Scenario, world: World, guide: Guide) -> NoReturn:
    lines, loop = asyncio.Queue[str](), asyncio.get_running_loop()

    def read() -> None:
        # Unbuffered, since a thread that holds stdin's lock would abort the exit.
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as terminal:
            for line in terminal:
                loop.call_soon_threadsafe(lines.put_nowait, line.decode(errors="replace"))

    _tell(_TYPED)
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # In the background, reading then fails, and stops nothing.
    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            match (await lines.get()).replace(",", " ").split():
                case []:
                    continue
                case ["home"]:
                    await guide.take_to(None)
                case ["clear"]:
                    world.installed.clear()
                case ["fit", *step]:
                    world.installed += _seats_of(" ".join(step), scenario)
                case words:
                    x_mm, y_mm, z_mm = map(int, words)
                    await guide.take_to((x_mm / 1000, y_mm / 1000, z_mm / 1000))
            _tell("Done.")
        except (ValueError, OverflowError):
            _tell(_TYPED)
        except KitterError as error:
            _tell(f"Not done: {error}.")


def _seats_of(step: str, scenario: Scenario) -> list[Item]:
    recipes = {each.id: recipe for recipe in reversed(scenario.recipes) for each in recipe.steps}
    if step not in recipes:
        raise NotFound(unknown_name("step", step, recipes))
    return Seating(recipes[step]).in_view[step]


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        asyncio.run(main(read_scenario(Path(sys.argv[1])), sys.argv[2]))
    except* KitterError as errors:
        sys.exit(f"kitter: {errors.exceptions[0]}")
