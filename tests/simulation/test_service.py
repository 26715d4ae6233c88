"""The simulator as a process: its devices on the network, its score, and its operator in a whole cell."""

import asyncio
import os
import signal
from contextlib import aclosing, asynccontextmanager, suppress

import cv2
import numpy as np
import pytest
import rtde_receive

from kitter.errors import Unavailable
from kitter.example import all_parts, withhold_picks
from kitter.home import Home
from kitter.launch.launcher import launch
from kitter.launch.ports import own_loopback_host
from kitter.launch.running import find_running
from kitter.recipes.model import Recipe, Step
from kitter.settings import Settings
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.scenario import Scenario, write_scenario
from kitter.simulation.scorer import Tally
from kitter.v1.simulator_pb2 import GetScoreRequest
from kitter_cli.cells import write_cell
from kitter_cli.recipe_store import release_recipe

SEED = 27  # Its operator is quick.
RECIPE = Recipe(
    product="odd-steps",
    parts={name: all_parts()[name].model_copy(update={"quantity": n}) for name, n in {"cover": 3, "nut": 5}.items()},
    steps=(
        Step(id="left", text="Fit a cover", parts={"cover": 1}),
        Step(id="right", text="Fit its twin", parts={"cover": 1}),
        Step(id="both", text="Two kinds", after=("left", "right"), parts={"cover": 1, "nut": 3}, evidence="fixture"),
        Step(id="rest", text="From the same cup or a new one", after=("both",), parts={"nut": 2}, evidence="fixture"),
        Step(id="wipe", text="No parts", after=("rest",), parts={}),
    ),
)


@asynccontextmanager
async def simulating(folder, *others, clock_rate=5, tally=None):
    def prepare(settings):
        home = Home(folder)
        release_recipe(home, withhold_picks(RECIPE, {"both"}))
        write_scenario(home.run / "scenario.json", Scenario(seed=SEED, recipes=[RECIPE], units=1))
        (home.run / "score.json").write_text((tally or Tally()).model_dump_json())
        settings = write_cell(settings, simulated_cell([RECIPE], own_loopback_host(), clock_rate))
        return settings.model_copy(update={"scenario_file": home.run / "scenario.json"})

    settings = Settings(home=folder, clock_rate=clock_rate)
    async with launch(settings, ("simulator", *others), "simulated", prepare) as runtime:
        yield runtime


async def score_once(runtime, condition):
    async with asyncio.timeout(240):
        while True:
            with suppress(Unavailable):
                if condition(score := await runtime.client.simulator.GetScore(GetScoreRequest())):
                    return score
            await asyncio.sleep(0.2)


async def test_opencv_and_ur_rtde_read_the_devices_and_a_restart_keeps_the_score(own_home):
    async with simulating(own_home, tally=Tally(deliveries=7)) as runtime:
        camera = runtime.cell.cameras[CAMERA]
        stream = cv2.VideoCapture(camera.source)
        first, second = stream.read()[1], stream.read()[1]
        stream.release()
        assert first.shape == (*camera.size_px[::-1], 3)
        assert 0 < np.abs(first.astype(int) - second).mean() < 4

        robot = rtde_receive.RTDEReceiveInterface(runtime.cell.robot.address, variables=["actual_q"])
        assert robot.getActualQ() == pytest.approx(runtime.cell.robot.home_rad, abs=1e-4)
        robot.disconnect()

        killed = find_running(runtime.home).pids["simulator"]
        os.kill(killed, signal.SIGKILL)
        score = await score_once(runtime, lambda _: find_running(runtime.home).pids["simulator"] != killed)
        assert (score.deliveries, score.failure) == (7, "")


@pytest.mark.whole_cell
async def test_the_operator_builds_twins_gaps_cups_and_steps_without_parts(own_home):
    async with simulating(own_home, "state", "graph", "transfer", "motion", "perception") as runtime:
        score = await score_once(runtime, lambda score: score.finished or score.failure)
        async with aclosing(runtime.log.history(0)) as history:
            words = [event.operator_acted async for event in history if event.HasField("operator_acted")]
    assert (score.failure, score.units_completed, score.wrong_deliveries, score.repeated_deliveries) == ("", 1, 0, 0)
    assert score.deliveries == 5  # Three covers from a bin that holds two, and two cups of three nuts.
    assert [word.picks.step for word in words if word.HasField("picks")] == ["both"]
    assert "wipe" in [word.done for word in words]
