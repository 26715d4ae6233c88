"""A set-up that changes under running services, with the test standing in for the camera and no robot there."""

import asyncio
import tarfile
from functools import partial

import pytest

from kitter.cell.file import read_cell
from kitter.cell.places import Box
from kitter.errors import BadInput, Refused
from kitter.example import gearbox
from kitter.launch.launcher import launch
from kitter.launch.ports import own_loopback_host
from kitter.launch.running import find_running
from kitter.recipes.model import Part, Recipe, Step
from kitter.recipes.wire import to_message
from kitter.recordings.file import read_attachments
from kitter.settings import Settings
from kitter.simulation.layout import simulated_cell
from kitter.v1 import setup_pb2 as pb
from kitter.v1.events_pb2 import OperatorActed, Refilled
from kitter.v1.graph_pb2 import ReleaseRecipeRequest
from kitter.v1.motion_pb2 import GetRobotRequest, ResumeRequest
from kitter.v1.state_pb2 import ActRequest, GetProgressRequest, RecordRefillRequest, StartUnitRequest
from kitter_cli.cells import write_cell
from support.commands import kitter, kitter_json
from support.services import show

CELL = simulated_cell([gearbox()], own_loopback_host(), 1)


def running(home, cell, *services):
    return launch(Settings(home=home), ("state", "motion", *services), "simulated", partial(write_cell, cell=cell))


async def draft_of(runtime):
    setup = (await runtime.client.setup.GetSetup(pb.GetSetupRequest())).setup
    return pb.SaveLayoutRequest(layout=setup.layout, based_on=setup.version, author="ada")


def place(draft, name):
    return next(place for place in draft.layout.places if place.name == name)


async def test_a_version_holds_in_every_service_and_outlasts_the_cell_and_its_file(own_home, tmp_path):
    async with running(own_home, CELL, "graph", "transfer", "archive") as runtime:
        cell, pids = runtime.client, find_running(runtime.home).pids
        save = partial(cell.setup.SaveLayout, timeout=180)
        await show(runtime)
        await cell.state.RecordRefill(RecordRefillRequest(refilled=Refilled(bin="bin-cover", lot="L1", only=True)))
        serial = (await cell.state.StartUnit(StartUnitRequest(product="gearbox"), timeout=120)).progress.serial
        draft = await draft_of(runtime)
        place(draft, "bin-cover").part = "lid"
        with pytest.raises(Refused, match="under way"):
            await save(draft)
        await cell.state.Act(ActRequest(acted=OperatorActed(serial=serial, scrap="a test")))

        walled_in = await draft_of(runtime)
        walled_in.layout.obstacles.add(name="shelf", centre_m=(0.715, 0, 0.2), size_m=(0.1, 0.5, 0.02))
        assert not (await cell.setup.CheckLayout(pb.CheckLayoutRequest(layout=walled_in.layout))).problems
        with pytest.raises(BadInput, match="the arm cannot serve"):
            await save(walled_in)

        saved = await save(draft)
        assert (saved.version.changes, saved.lagging) == (["Changed bin-cover: now holds lid"], [])
        assert find_running(runtime.home).pids == pids
        assert (await cell.motion.GetRobot(GetRobotRequest())).hold_id
        assert "bin-cover" not in (await cell.state.GetProgress(GetProgressRequest())).progress.bench.bin_lots
        with pytest.raises(Refused, match="now at version 2"):
            await save(draft)

        parts = {name: Part(name=name.title(), quantity=1) for name in ("lid", "cover", "clip")}
        recipe = Recipe(product="box", parts=parts, steps=[Step(id="all", text="Fit", parts=dict.fromkeys(parts, 1))])
        await cell.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(recipe)))
        with pytest.raises(Refused, match=r"Cell set-up\.\nNo bin: cover, clip\.\nNo grasp: lid\.$") as refusal:
            await cell.state.StartUnit(StartUnitRequest(product="box"), timeout=120)
        assert (await cell.setup.GetReadiness(pb.GetReadinessRequest(product="box"))).refusal == str(refusal.value)

        await show(runtime)
        await asyncio.to_thread(kitter, "record", "--out", tmp_path / "run.mcap")
        kept = read_attachments(tmp_path / "run.mcap").values()
        assert [b"part: lid" in cell_file for cell_file in kept] == [False, True]
        await asyncio.to_thread(kitter, "backup", tmp_path / "cell.tar")
        with tarfile.open(tmp_path / "cell.tar") as backup:
            assert "home/setup-versions/000002.json" in backup.getnames()

    post = Box(centre_m=(0, 0.5, 0.2), size_m=(0.05, 0.05, 0.4))
    async with running(own_home, CELL.model_copy(update={"obstacles": {"post": post}}), "transfer") as runtime:
        cell = runtime.client
        hold_id = (await cell.motion.GetRobot(GetRobotRequest())).hold_id
        for call, request in (
            (cell.motion.Resume, ResumeRequest(hold_id=hold_id)),
            (cell.state.StartUnit, StartUnitRequest()),
        ):
            with pytest.raises(Refused, match="The cell file has changed"):
                await call(request)
        await asyncio.to_thread(kitter, "setup", "decide", "both")
        exported = await asyncio.to_thread(kitter, "setup", "export", runtime.settings.cell_file)
        (tmp_path / "cell.yaml").write_text(exported.stdout)
        both = read_cell(tmp_path / "cell.yaml")
        assert (both.places["bin-cover"].part, both.obstacles, both.robot) == ("lid", {"post": post}, CELL.robot)
        await asyncio.to_thread(kitter, "setup", "restore", "1")
        history = (await asyncio.to_thread(kitter_json, "setup", "history"))["versions"]
        assert [(each["number"], each["note"]) for each in history[:1]] == [(4, "Restored version 1")]
        assert "Changed bin-cover: now holds cover" in history[0]["changes"]
