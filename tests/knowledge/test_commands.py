import asyncio
import sqlite3
from contextlib import closing

import pytest

from kitter.example import gearbox
from kitter.home import Home
from kitter.launch.launcher import launch
from kitter.recipes.file import read_recipe
from kitter.settings import Settings
from kitter.v1.graph_pb2 import GetBriefingRequest, GetUnitRequest
from kitter_cli.recipe_store import accepted_facts
from support.commands import kitter, kitter_json
from support.graphs import finished
from support.neo4j_server import cypher
from support.services import until


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_from_a_new_bill_to_a_complete_release(tmp_path):
    lines = [f"{part.name};{part.quantity}" for part in gearbox().parts.values()]
    bill = "\n".join(["Part;Qty", *lines]).replace("Spur", "Helical").replace("Nut M10", "Lock nut M10")
    (tmp_path / "bom.csv").write_text(bill)
    derived = kitter_json("recipe", "derive", "gearbox", "--bom", "bom.csv", "--out", "quiet.yaml")
    assert [each["part"] for each in derived["predicted"]] == ["helical-gear", "lock-nut-m10"]
    assert read_recipe(tmp_path / "quiet.yaml").family == "gearbox"
    assert kitter_json("recipe", "release", "quiet.yaml")["to_review"] == 2
    gear, nut = (each["id"] for each in derived["predicted"])
    assert f"{nut}  0." in kitter("review", "list", "--product", "quiet").stdout
    kitter("review", "accept", gear)
    kitter("review", "correct", nut, "--count", 6)
    assert kitter_json("recipe", "complete", "quiet")["version"] == 2
    steps = {step["id"]: step["parts"] for step in kitter_json("recipe", "export", "quiet")["steps"]}
    assert (steps["fit-gear"], steps["tighten-nuts"]) == ({"helical-gear": 1}, {"lock-nut-m10": 6})
    draft = tmp_path / "quiet.yaml"
    draft.write_text(f"# For the quiet line.\n{draft.read_text()}")
    kitter("recipe", "complete", draft)
    assert draft.read_text().startswith("# For the quiet line.")
    assert {step.id: step.parts for step in read_recipe(draft).steps} == steps


def test_check_warns_with_the_line_until_the_suggestion_is_rejected(tmp_path):
    (tmp_path / "g.yaml").write_text(kitter("recipe", "export", "gearbox").stdout.replace("tools: [scraper]", ""))
    (problem,) = kitter_json("recipe", "check", "g.yaml")["problems"]
    assert (problem["kind"], problem["severity"]) == ("missing_tool", "warning")
    assert problem["message"].startswith("g.yaml:")
    kitter("recipe", "release", "g.yaml")
    kitter("review", "reject", kitter_json("review", "list")["items"][0]["id"])
    assert kitter_json("recipe", "check", "g.yaml") == {"problems": []}


def test_duplicates_are_proposed_merged_and_unmerged(tmp_path, own_home):
    (tmp_path / "f.tsv").write_text("pump\thas_part\tBall bearings\npump\thas_part\tNut M12\n")
    kitter("graph", "import", "f.tsv")
    kitter("graph", "duplicates")
    assert kitter_json("review", "accept", "--above", 0)["accepted"] == [["Ball bearings", "same_as", "ball-bearing"]]
    facts, types = accepted_facts(Home(own_home))
    assert ("pump", "has_part", "ball-bearing") in facts
    assert types["ball-bearing"] == "component"
    kitter("graph", "unmerge", "Ball bearings")
    assert ("pump", "has_part", "Ball bearings") in accepted_facts(Home(own_home))[0]
    assert "never merge" in kitter("graph", "merge", "Nut M12", "nut", code=2).stderr


async def test_a_running_cell_takes_and_gives_more_than_one_message_holds(tmp_path, own_home, monkeypatch):
    facts = "".join(f"{n:0900}\tlikes\t007\n" for n in range(6_000))
    (tmp_path / "many.tsv").write_text(facts)
    (tmp_path / "bad.tsv").write_text("nut\tpicks\tnut\n")

    def as_a_user():
        assert kitter_json("graph", "import", "many.tsv")["added"] == 6_000
        assert kitter("graph", "export", "--source", "file:many.tsv").stdout == facts
        assert "bad.tsv:1: " in kitter("graph", "import", "bad.tsv", code=2).stderr
        assert "name a part" in kitter("graph", "units", code=2).stderr
        assert "2 of nut (lot L1 or unknown); seen on the fixture" in kitter("graph", "unit", "007").stdout
        kitter("graph", "backup", "backup")

    async with launch(Settings(), ["graph"]) as runtime:
        event = await runtime.log.publish(finished("007", 0, nut=["L1", ""]))
        asked = GetBriefingRequest(cell="cell", after_position=event.position, product="gearbox")
        await runtime.client.graph.GetBriefing(asked)
        await asyncio.to_thread(as_a_user)
    monkeypatch.setenv("KITTER_HOME", str(tmp_path / "new"))
    async with launch(Settings(), ["graph"]):
        await asyncio.to_thread(kitter, "graph", "restore", "backup")
    assert [unit["serial"] for unit in kitter_json("graph", "units", "--lot", "L1")["units"]] == ["007"]


async def test_a_finished_unit_waits_for_a_store_that_fails(own_home):
    async with launch(Settings(), ["graph"]) as runtime:

        async def is_stalled():
            return not await runtime.client.healthy("graph")

        with closing(sqlite3.connect(Home(own_home).graph)) as database:
            database.execute("ALTER TABLE holdings RENAME TO away")
            event = await runtime.log.publish(finished("1", 0, nut=["L1"]))
            await until(is_stalled)
            database.execute("ALTER TABLE away RENAME TO holdings")
        asked = GetBriefingRequest(cell="cell", after_position=event.position, product="gearbox")
        await runtime.client.graph.GetBriefing(asked)  # It answers once the store has the log that far.
        assert (await runtime.client.graph.GetUnit(GetUnitRequest(serial="1"))).unit.steps


@pytest.mark.parametrize(("kind", "products"), [("real", [["gearbox"]]), ("simulated", [])])
async def test_only_a_real_cell_uses_neo4j(neo4j_url, own_home, kind, products):
    async with launch(Settings(), ["graph"], kind):
        assert cypher(neo4j_url, "MATCH (n:Product) RETURN n.name") == products
    assert Home(own_home).graph.exists() == (kind == "simulated")
