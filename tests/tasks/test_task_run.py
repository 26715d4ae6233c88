"""`kitter task run` on the simulated robot, in a cell where nobody builds."""

import asyncio
from contextlib import suppress

from kitter.errors import KitterError
from kitter.example import gearbox
from kitter.launch.launcher import launch
from kitter.launch.ports import own_loopback_host
from kitter.settings import Settings
from kitter.simulation.layout import simulated_cell
from kitter.simulation.scenario import Scenario, write_scenario
from kitter.v1.motion_pb2 import GetRobotRequest, ResumeRequest
from kitter_cli.cells import write_cell
from support.commands import kitter, kitter_json
from support.services import until

RATE = 2
RUN = ("task", "run", "deliver", "spur-gear", "--to", "slot-2")


async def test_a_part_without_a_template_runs_once_it_is_approved(own_home, tmp_path):
    def prepare(settings):
        write_scenario(tmp_path / "scenario.json", Scenario(recipes=(gearbox(),)))
        written = write_cell(settings, simulated_cell([gearbox()], own_loopback_host(), RATE))
        return written.model_copy(update={"scenario_file": tmp_path / "scenario.json"})

    def as_a_user():
        task = kitter_json(*RUN, "--dry-run")["task"]
        assert task["standing"] == "STANDING_UNAPPROVED"
        assert f"add --approve {task['id']}" in kitter(*RUN, code=1).stderr
        assert kitter_json(*RUN, "--approve", task["id"])["outcome"] == "OUTCOME_DELIVERED"
        (instance,) = kitter_json("task", "history", task["id"])["instances"]
        assert (instance["task"]["standing"], instance["duration_s"] > 1) == ("STANDING_APPROVED", True)
        assert "slot-2 has no room" in kitter(*RUN, code=1).stdout

    services = ("simulator", "perception", "motion", "graph", "transfer")
    async with launch(Settings(home=own_home, clock_rate=RATE), services, "simulated", prepare) as runtime:
        motion = runtime.client.motion

        async def is_resumed():
            if hold_id := (await motion.GetRobot(GetRobotRequest())).hold_id:
                with suppress(KitterError):
                    await motion.Resume(ResumeRequest(hold_id=hold_id))
            return not hold_id

        await until(is_resumed)
        await asyncio.to_thread(as_a_user)
