"""The whole cell, through the command: every service, nats-server, ur_rtde, the detector and the physics."""

import json
import os
import signal

import psutil
import pytest

from kitter.access.identity import SERVICES
from support.commands import demo_in_background, eventually, kitter, kitter_json

pytestmark = pytest.mark.whole_cell

SHORT_RECIPE = """
product: short
parts:
  housing: {name: Housing, quantity: 1, supply: operator}
  ball-bearing: {name: Bearing, quantity: 3}
  nut: {name: Nut, quantity: 5}
steps:
  - {id: nuts, text: Nuts first, parts: {nut: 5}}
  - {id: housing, text: Housing, parts: {housing: 1}}
  - {id: bearings, text: Three bearings, after: [nuts, housing], parts: {ball-bearing: 3}}
"""
STACKED_RECIPE = """
product: stacked
parts:
  ball-bearing: {name: Bearing, quantity: 1}
  gasket: {name: Gasket, quantity: 1}
  cover: {name: Cover, quantity: 1}
steps:
  - {id: hidden, text: Press the bearing in, parts: {ball-bearing: 1}, hides: [ball-bearing]}
  - {id: under, text: Gasket, after: [hidden], parts: {gasket: 1}, evidence: fixture}
  - {id: over, text: Cover, after: [under], parts: {cover: 1}, evidence: fixture, hides: [gasket]}
  - {id: torque, text: Tighten, after: [over], parts: {}, limits: {torque: {min: 4, max: 6, unit: Nm}}}
"""
PROCESSES = {"nats", "simulator", *SERVICES}


def test_the_demo_builds_a_variant_with_a_predicted_part_and_replays(tmp_path):
    run = kitter("demo", "--headless", "--units", 1, "--record", tmp_path / "run.mcap", "--json")
    score = json.loads(run.stdout)
    assert (score["units_completed"], score["wrong_deliveries"], score["repeated_deliveries"]) == (1, 0, 0)
    assert score["deliveries"] >= 12
    assert "picks: helical-gear (predicted and confirmed)" in run.stderr
    assert "likely, because" in run.stderr

    replayed = kitter_json("replay", tmp_path / "run.mcap")
    assert (replayed["differences"], replayed["decisions"] > 25) == ([], True)
    serial = run.stderr.partition("Finished ")[2].split()[0]
    kitter("record", "--out", tmp_path / "unit.mcap", "--unit", serial)
    assert kitter_json("replay", tmp_path / "unit.mcap")["differences"] == []


def test_another_recipe_is_built_although_services_are_killed(tmp_path):
    (tmp_path / "short.yaml").write_text(SHORT_RECIPE)
    options = ("--headless", "--units", 2, "--recipe", tmp_path / "short.yaml", "--record", tmp_path / "run.mcap")
    with demo_in_background(tmp_path, *options) as (demo, said):
        eventually(lambda: "Fetching" in said.read_text())
        services = kitter_json("status")["services"]
        assert services.keys() == PROCESSES
        for name in ("state", "motion", "perception", "graph"):
            os.kill(services[name]["pid"], signal.SIGKILL)
        score = json.loads(demo.stdout.read())
        assert demo.wait() == 0, said.read_text()
    assert (score["units_completed"], score["wrong_deliveries"], score["repeated_deliveries"]) == (2, 0, 0)
    assert said.read_text().count("The robot is resumed") >= 2
    assert kitter_json("replay", tmp_path / "run.mcap")["differences"] == []


def test_hidden_stacked_and_measured_steps_are_built_with_no_touch_and_no_mistake(tmp_path):
    (tmp_path / "stacked.yaml").write_text(STACKED_RECIPE)
    run = kitter("demo", "--headless", "--units", 1, "--recipe", tmp_path / "stacked.yaml", "--json")
    assert json.loads(run.stdout)["units_completed"] == 1
    unit = kitter_json("graph", "unit", run.stderr.partition("Finished ")[2].split()[0])
    known_by = ["seen to leave the tray", "seen on the fixture", "seen on the fixture", "measured within its limits"]
    assert ([step["evidence"] for step in unit["steps"]], unit["mistakes"]) == (known_by, [])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_launcher(tmp_path, ending):
    with demo_in_background(tmp_path) as (demo, said):
        eventually(lambda: "Fetching" in said.read_text())
        assert "bin-nut may hold: 007" in kitter("refill", "bin-nut", "007", "--only").stdout
        assert "did you mean 'bin-nut'" in kitter("refill", "bin-nuts", "007", code=2).stderr
        children = psutil.Process(demo.pid).children(recursive=True)
        assert len(children) > len(PROCESSES)
        demo.send_signal(ending)
        assert demo.wait() == (0 if ending == signal.SIGINT else -ending)
    _, alive = psutil.wait_procs(children, timeout=15)
    assert [child.cmdline() for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert "no cell is running" in kitter("status", code=1).stderr


def test_each_stage_of_the_trial_tries_what_passed_the_one_before():
    result = kitter_json("trial", "--subtasks", 3, "--withhold", 0.3)
    stages = list(result["stages"].values())
    assert result["withheld"]["trials"] >= result["withheld"]["passed"] > 0
    assert [stage["trials"] for stage in stages] == [3, *(stage["passed"] for stage in stages[:3])]
    assert stages[3]["passed"] > 0
