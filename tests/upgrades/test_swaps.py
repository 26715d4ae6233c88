import asyncio
import itertools

from kitter.recipes.gaps import gap_question
from kitter.settings import Settings
from kitter.upgrades.folders import model_folder
from support.commands import kitter, kitter_json
from support.history import log_unit, shuffled_model, twin_model
from support.paper_bench import recipe_of
from support.services import running


def serving():
    return kitter_json("model", "serving")["links"]["id"]


async def test_the_gate_refuses_what_is_worse_damaged_or_unproven_and_the_old_model_serves_on(own_home, tmp_path):
    twin, damaged = twin_model(tmp_path / "twin"), twin_model(tmp_path / "damaged")
    (damaged / "paths.onnx").write_bytes(b"")
    shuffled = shuffled_model(tmp_path / "shuffled")
    async with running(own_home, "archive") as runtime:
        assert kitter_json("model", "swap", twin, code=1)["verdict"] == "too_little_evidence"
        assert kitter_json("model", "gate", twin, "--allow-little-evidence")["passed"]

        await log_unit(runtime, "U1")
        worse = kitter_json("model", "swap", shuffled, "--allow-little-evidence", code=1)
        assert worse["verdict"] == "worse"
        assert 2 * worse["new"]["right"] < worse["old"]["right"]  # So short a training on true facts loses one answer.
        assert "checksum" in kitter("model", "swap", damaged, code=2).stderr
        assert "not 'detector'" in kitter("model", "swap", twin, "--kind", "detector", code=2).stderr
        assert kitter_json("model", "gate", twin)["verdict"] == "no_worse"
        assert serving() == model_folder(Settings().link_model).id


async def test_no_call_fails_across_a_swap_and_its_reversal(own_home, tmp_path):
    other = shuffled_model(tmp_path / "other")
    question = gap_question(recipe_of(("gap", None, []), spare={"gasket": 1, "cover": 1}))
    async with running(own_home, "inference", "archive") as runtime:

        def swap_and_revert():
            assert kitter_json("model", "swap", other, "--ungated")["serving"]
            assert serving() == model_folder(other).id
            kitter("model", "revert", "links")

        swapping, versions = asyncio.create_task(asyncio.to_thread(swap_and_revert)), []
        while not swapping.done() or len(versions) < 1000:
            versions.append((await runtime.client.inference.Rank(question)).model_version)
        await swapping
    first, second, third = (version for version, _ in itertools.groupby(versions))
    assert first == third != second
