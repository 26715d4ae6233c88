"""A cell is set up from its first day to a finished unit, in Chromium, on the simulated devices."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from kitter.cell.setup import wire
from kitter.errors import Refused
from kitter.example import all_parts
from kitter.files.documents import to_yaml
from kitter.recipes.model import Recipe, Step
from kitter.v1.motion_pb2 import GetRobotRequest
from kitter.v1.perception_pb2 import GetSceneRequest
from kitter.v1.setup_pb2 import GetSetupRequest
from kitter.v1.state_pb2 import StartUnitRequest, WatchUnitsRequest
from support import setting_up
from support.commands import kitter
from support.console import MARKUP, console, log_in, press, sees
from support.services import until

pytestmark = pytest.mark.whole_cell

PARTS = {"cover": all_parts()["cover"].model_copy(update={"name": MARKUP, "quantity": 1})}
STEP = Step(id="fit", text="Fit it", parts={"cover": 1}, evidence="fixture")
RECIPE = Recipe(product="lid", parts=PARTS, steps=[STEP])


async def fixture_holds(client, count):
    fixture = (await client.perception.GetScene(GetSceneRequest())).scene.places[MARKUP]
    return fixture.visible and len(fixture.detections) == count


async def test_calibrate_draw_test_pick_and_build(tmp_path, monkeypatch):
    monkeypatch.setenv("KITTER_CLOCK_RATE", "4")
    (tmp_path / "lid.yaml").write_text(to_yaml(RECIPE))
    async with (
        setting_up.delivered_cell(tmp_path / "bench", "--recipe", tmp_path / "lid.yaml") as cell,
        console(cell, "/setup") as tab,
    ):
        client, truth = cell.client, cell.truth
        await asyncio.to_thread(kitter, "recipe", "release", tmp_path / "lid.yaml")
        assert cell.home.kind() == "simulated"
        with pytest.raises(Refused, match=r"No bin: <script>.* \(cover\)\.$"):
            await client.state.StartUnit(StartUnitRequest(product="lid"))
        await setting_up.open_tab(tab, "Products")
        await tab.get_by_role("button", name="gearbox").click()
        await sees(tab, "No bin holds it")

        await setting_up.start_calibration(tab, views=12)
        await setting_up.use_calibration(tab)
        await setting_up.open_tab(tab, "Places")
        for name in ("bin-cover", "fixture"):
            await setting_up.draw(tab, truth, name)
        await tab.get_by_label("Name", exact=True).fill(MARKUP)
        await expect(tab.locator(".sketch-name", has_text=MARKUP)).to_be_visible()
        await tab.get_by_label("Middle y").fill("900")
        await sees(tab, "is not wholly in the picture")
        await tab.get_by_label("Middle y").fill("0")
        await sees(tab, "3 unsaved changes")
        await setting_up.save(tab, 2, MARKUP)
        places = wire.from_message((await client.setup.GetSetup(GetSetupRequest())).setup.layout).places
        assert places["bin-cover"].centre_m == pytest.approx(truth.places["bin-cover"].centre_m, abs=0.005)

        await setting_up.open_tab(tab, "Poses")
        cell.terminal.write(b"300 -300 200\n")
        await sees(tab, "300, -300, 200 mm")
        await tab.get_by_label("Name of the pose").fill("check")
        await press(tab, "Record")
        await sees(tab, "Go above it")
        await setting_up.open_tab(tab, "Test picks")
        await press(tab, "Test pick bin-cover")
        await sees(tab, "Resume it first")
        await setting_up.resume(tab)
        await sees(tab, "2 seen")
        await press(tab, "Test pick bin-cover")
        await sees(tab, "at bin-cover")
        with pytest.raises(Refused, match="test pick is under way"):
            await client.state.StartUnit(StartUnitRequest(product="lid"))
        await setting_up.pick_passes(tab, "cover")

        finished = client.state.WatchUnits(WatchUnitsRequest(after_position=0))
        await client.state.StartUnit(StartUnitRequest(product="lid"), timeout=60)
        assert not (await asyncio.wait_for(anext(aiter(finished)), 120)).unit.scrap_reason

        await setting_up.open_tab(tab, "Products")
        await tab.get_by_role("button", name="lid").click()
        await sees(tab, "A unit can start")
        await until(lambda: fixture_holds(client, 0))
        await press(tab, f"Teach {MARKUP}")
        await press(tab, "Done, and my hands are away")
        await sees(tab, "Picture 2 of 2")
        cell.terminal.write(b"fit fit\n")
        await until(lambda: fixture_holds(client, 1))
        await press(tab, "Done, and my hands are away")
        await sees(tab, "now counts cover")

        await log_in(cell, tab, "operator")
        await tab.goto("/setup?tab=versions")
        await sees(tab, MARKUP)
        await press(tab, "View version 1")
        await press(tab, "Restore…")
        await sees(tab, "nly an engineer")


async def test_poses_boxes_and_versions_are_worked_from_the_page(tmp_path, monkeypatch):
    async def layout():
        return wire.from_message((await cell.client.setup.GetSetup(GetSetupRequest())).setup.layout)

    async def fingertips_m():
        return list((await cell.client.motion.GetRobot(GetRobotRequest())).base_tform_tool.translation_m)

    async def is_home():
        return await fingertips_m() == pytest.approx(home_m, abs=0.002)

    async def drag(start, end):
        """From and to shares of the picture's width and height."""
        box = await tab.locator(".sketch img").bounding_box()
        await tab.mouse.move(box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"])
        await tab.mouse.down()
        await tab.mouse.move(box["x"] + end[0] * box["width"], box["y"] + end[1] * box["height"], steps=3)
        await tab.mouse.up()

    monkeypatch.setenv("KITTER_CLOCK_RATE", "4")
    (tmp_path / "lid.yaml").write_text(to_yaml(RECIPE))
    async with (
        setting_up.delivered_cell(tmp_path / "bench", "--recipe", tmp_path / "lid.yaml") as cell,
        console(cell, "/setup?tab=camera") as tab,
    ):
        first = await layout()
        await press(tab, "Learn the bench anew")
        await press(tab, "Learn it")
        await expect(tab.get_by_role("dialog")).to_have_count(0)

        await setting_up.open_tab(tab, "Poses")
        await sees(tab, " mm")
        home_m = await fingertips_m()
        cell.terminal.write(b"500 -300 200\n")
        await sees(tab, "500, -300, 200 mm")
        await tab.get_by_label("Name of the pose").fill("check")
        await press(tab, "Record")
        await setting_up.resume(tab)
        await press(tab, "Go above it")
        await sees(tab, "The arm is there")
        assert await fingertips_m() == pytest.approx((0.5, -0.3, 0.2), abs=0.002)

        await setting_up.open_tab(tab, "Places")
        await tab.get_by_role("button", name="slot-1").click()
        await press(tab, "Middle at the fingertips")
        await expect(tab.get_by_label("Middle x")).to_have_value(re.compile(r"(499|500)\b"))
        await press(tab, "Discard")
        await press(tab, "Discard it")
        await setting_up.open_tab(tab, "Poses")
        await sees(tab, "The robot may move")
        await press(tab, "Go home")
        await until(is_home)

        await setting_up.open_tab(tab, "Places")
        await press(tab, "Obstacle")
        await expect(tab.locator(".sketch.drawing")).to_be_visible()
        await tab.wait_for_function("document.querySelector('.sketch img').naturalWidth")
        await drag((0.06, 0.5), (-0.02, 0.6))
        await tab.get_by_label("Height").fill("40")
        await setting_up.save(tab, 2)
        post = (await layout()).obstacles["obstacle-1"]
        assert (post.size_m[2], post.centre_m[2]) == pytest.approx((0.04, 0.02))

        await setting_up.open_tab(tab, "Versions")
        await press(tab, "View version 1")
        await setting_up.save(tab, 3, opener="Restore…")
        assert await layout() == first
