"""The gates and swaps of the models that a cell reads when it next needs them: habits and tasks."""

import asyncio
import json

import pytest

from kitter.errors import BadInput
from kitter.example import gearbox
from kitter.files.models import write_model
from kitter.settings import Settings
from kitter.tasks.samples.parts import parts, template_for
from kitter.tasks.templates import read_templates, template_yaml
from kitter.tasks.transfer import as_known_case
from kitter.upgrades import task_gate
from kitter.upgrades.comparison import Site
from kitter.upgrades.folders import model_folder
from kitter.v1.archive_pb2 import VERDICT_WORSE, ListModelsRequest, RevertModelRequest
from kitter.v1.state_pb2 import EraseOperatorRequest, StartUnitRequest
from kitter.v1.transfer_pb2 import TransferRequest, Workpiece
from support.commands import kitter, kitter_json
from support.history import habits_model, log_unit
from support.services import running, show

WRITTEN = [step.id for step in gearbox().steps]
OWN_WAY = [WRITTEN[index] for index in (0, 12, 6, 7, 1, 3, 2, 4, 5, 8, 11, 9, 10)]


async def test_a_habits_model_is_gated_serves_the_next_unit_and_forgets_who_is_erased(own_home, tmp_path):
    async def swap(model, *options, code=0):
        return await asyncio.to_thread(kitter_json, "model", "swap", model, *options, code=code)

    async def served():
        answer = await runtime.client.archive.ListModels(ListModelsRequest())
        return next(each for each in (*answer.models, *answer.built_in) if each.kind == "habits")

    fitting = habits_model(tmp_path / "fitting", ada=OWN_WAY, bob=OWN_WAY)
    async with running(own_home, "graph", "archive", "transfer", "state") as runtime:
        for serial in ("U1", "U2", "U3", "U4"):
            await log_unit(runtime, serial, OWN_WAY)
        better = await swap(fitting, "--chart-value=localhost/habits:1")
        assert (better["verdict"], better["serving"]) == ("no_worse", True)
        assert better["new"]["right"] > better["old"]["right"]
        assert (await swap(habits_model(tmp_path / "foreign", eve=WRITTEN), code=1))["verdict"] == "worse"
        assert [each.verdict == VERDICT_WORSE for each in (await served()).comparisons] == [True, False]

        await show(runtime)
        await runtime.client.state.StartUnit(StartUnitRequest(product="gearbox"))
        started = (await runtime.log.last("unit_started")).unit_started
        assert started.habits_model_version == json.loads((await served()).card)["version"]

        await runtime.client.state.EraseOperator(EraseOperatorRequest(operator="Ada"))
        (builds,) = (path.read_text() for path in own_home.glob("models/habits/*/builds.json"))
        assert ('"ada"' in builds, '"bob"' in builds) == (False, True)
        assert not (await swap(fitting, "--ungated", "--chart-value=localhost/habits:1"))["serving"]

        await runtime.client.archive.RevertModel(RevertModelRequest(kind="habits", to_default=True, chart_value=""))
        assert not (await served()).id


def trained(folder, templates):
    from kitter.tasks.choice.training import train_gcn

    folder.mkdir()
    write_model(folder, *train_gcn([as_known_case(each.task(name)) for name, each in templates.items()], steps=1))
    return folder


async def test_a_task_model_is_gated_on_the_templates_and_then_chooses_among_them(own_home, tmp_path):
    known, new = parts(0)
    known |= {f"{skill}-{thing.name}": template_for(skill, thing) for skill, thing in new}
    (folder := tmp_path / "templates").mkdir()
    for name, template in known.items():
        (folder / f"{name}.yaml").write_text(template_yaml(template))
    site, untrained = Site(Settings(templates=folder), cell=None), trained(tmp_path / "untrained", known)
    assert task_gate.compare(None, untrained, site, []).answer(allow_little_evidence=True).verdict == VERDICT_WORSE
    only_one = trained(tmp_path / "only one", {name: each for name, each in known.items() if each.skill == "deliver"})
    with pytest.raises(BadInput, match="has not learned press, seat"):
        task_gate.check_fits(None, only_one, site)

    own = trained(tmp_path / "own", read_templates(Settings().templates))
    peg = Workpiece(name="peg", size_m=[0.04, 0.04, 0.014], mass_kg=0.06)
    async with running(own_home, "graph", "archive", "transfer") as runtime:
        request = TransferRequest(skill="deliver", workpiece=peg, source=next(iter(runtime.cell.places_of("bin"))))
        assert "model" not in (await runtime.client.transfer.Transfer(request)).task.decided_by
        assert model_folder(own).id in (await asyncio.to_thread(kitter, "model", "swap", own, "--ungated")).stdout
        assert "model" in (await runtime.client.transfer.Transfer(request)).task.decided_by
