"""Run the simulated cell through a scenario, and fetch its score."""

import asyncio
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kitter.access.identity import SERVICES
from kitter.cell.file import Cell
from kitter.cell.setup.present import from_file
from kitter.cell.setup.versions import Versions
from kitter.errors import Unavailable
from kitter.files.text import require_writable
from kitter.home import Home
from kitter.launch.launcher import launch
from kitter.launch.ports import own_loopback_host
from kitter.recipes.model import Recipe
from kitter.recordings.selection import Selection
from kitter.runtime.service import Runtime
from kitter.settings import Settings
from kitter.simulation.fixture import stacked_seats
from kitter.simulation.items import shapes_of
from kitter.simulation.layout import simulated_cell
from kitter.simulation.scenario import Scenario, write_scenario
from kitter.v1.console_pb2 import GetLinkRequest
from kitter.v1.events_pb2 import Event
from kitter.v1.simulator_pb2 import GetScoreRequest, GetScoreResponse
from kitter_cli.cells import export_log, stop_request, write_cell
from kitter_cli.checks import require_simulator
from kitter_cli.output import progress_bar, tell
from kitter_cli.recipe_store import release_recipe

HEADLESS_RATE = 5.0


@dataclass(frozen=True)
class Watcher:
    ready: Callable[[str], None] = lambda console_url: None
    event: Callable[[Event], None] = lambda event: None
    score: Callable[[GetScoreResponse], None] = lambda score: None


def with_parts_taught(settings: Settings, recipes: Sequence[Recipe]) -> Settings:
    """With a detector that knows the recipes' own parts, unless the user names one. It is kept for the next run."""
    if "detector_model" in settings.model_fields_set or not any(shape.own for shape in shapes_of(recipes).values()):
        return settings
    require_simulator()
    from kitter.simulation.lessons import fingerprint, teach_from_renders

    home = Home(settings.home.absolute())
    home.require("simulated")
    folder = home.path / "detectors" / fingerprint(recipes)
    if not (folder / "card.json").exists():
        home.create()
        tell("Teaching the new parts from renders. This takes a minute or two, once.")
        with progress_bar("percent taught", 100) as show:
            card = teach_from_renders(recipes, folder, show_percent=show)
        for problem in card.problems:
            tell(f"Warning: {problem}")
    return settings.model_copy(update={"detector_model": folder})


async def simulate(
    settings: Settings,
    scenario: Scenario,
    releases: Sequence[Recipe],
    watcher: Watcher,
    recording: Path | None,
    folder: Path = Path(),
) -> GetScoreResponse:
    """The operator builds the scenario's recipes; the cell knows them only as `releases`, named from `folder`."""
    require_simulator()
    cell = simulated_cell(scenario.recipes, own_loopback_host(), settings.clock_rate)
    home = Home(settings.home.absolute())
    if recording:
        require_writable(recording)

    def prepare(settings: Settings) -> Settings:
        for recipe in releases:
            release_recipe(home, recipe, folder)
        (home.run / "score.json").unlink(missing_ok=True)
        shutil.rmtree(home.views, ignore_errors=True)  # Each run lays out a new bench.
        _begin_from(cell, Versions(home.versions))
        if stacked_seats(scenario.recipes[-1]):
            from kitter.simulation.lessons import teach_stacks  # MuJoCo and OpenCV would stay in memory all the run.

            teach_stacks(cell, scenario.recipes, home.views)
        write_scenario(home.run / "scenario.json", scenario)
        return write_cell(settings, cell).model_copy(update={"scenario_file": home.run / "scenario.json"})

    async with launch(settings, ("simulator", *SERVICES), "simulated", prepare) as runtime:
        watcher.ready((await runtime.client.console.GetLink(GetLinkRequest())).url)
        commentary = asyncio.create_task(_comment(runtime, watcher))
        try:
            score = await _final_score(runtime, watcher)
        finally:
            commentary.cancel()
        if recording:
            await export_log(runtime, recording, Selection(), runtime.log.end_at_start)
        return score


def _begin_from(cell: Cell, versions: Versions) -> None:
    """The operator needs the bench as it really is."""
    newest = versions.newest()
    if newest and newest.layout != newest.basis.layout:
        versions.add(from_file(cell, newest))
        tell(f"The demo begins with its own set-up. Yours can be restored: it is version {newest.number}.")


async def _comment(runtime: Runtime, watcher: Watcher) -> None:
    async for event in runtime.log.follow(runtime.log.end_at_start):
        watcher.event(event)


async def _final_score(runtime: Runtime, watcher: Watcher) -> GetScoreResponse:
    stopped = stop_request()
    score = GetScoreResponse()
    while not (score.finished or score.failure or stopped.is_set()):
        with suppress(TimeoutError):
            await asyncio.wait_for(stopped.wait(), 0.25)
        with suppress(Unavailable):  # The launcher is restarting it.
            score = await runtime.client.simulator.GetScore(GetScoreRequest(), timeout=2)
            watcher.score(score)
    return score
