"""A newcomer sets up a cell: `kitter devices`, `kitter up`, and the console's page."""

import asyncio
import os
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

from playwright.async_api import expect

from kitter.client import AsyncClient
from kitter.home import Home
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.scenario import read_scenario
from kitter.vision.pinhole import Pinhole
from support.commands import KITTER
from support.console import press, sees

SLOW_MS = 240_000


@asynccontextmanager
async def _command(*arguments, ready):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(KITTER, *map(str, arguments), stdin=pipe, stdout=pipe)
    try:
        assert ready in (await asyncio.wait_for(process.stdout.readline(), SLOW_MS / 1000)).decode()
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


@asynccontextmanager
async def delivered_cell(folder, *options):
    """On the first day. `truth` is the bench as it really is, and `terminal` the input of the devices."""
    async with (
        _command("devices", folder, *options, ready="The devices are ready") as devices,
        _command("up", "--config", folder / "cell.yaml", ready="The cell is ready"),
    ):
        client, truth = AsyncClient.local(), simulated_cell(read_scenario(folder / "scenario.json").recipes, "", 1)
        try:
            yield SimpleNamespace(
                client=client, home=Home(Path(os.environ["KITTER_HOME"])), truth=truth, terminal=devices.stdin
            )
        finally:
            await client.close()


async def open_tab(tab, name):
    await tab.get_by_role("tab", name=name).click()


async def start_calibration(tab, views):
    await open_tab(tab, "Camera")
    await tab.get_by_label("Views").fill(str(views))
    await press(tab, "Hold the robot and start")


async def use_calibration(tab):
    await tab.get_by_role("button", name="Use it").click(timeout=SLOW_MS)
    await sees(tab, "1 unsaved change")


async def draw(tab, truth, name):
    """Drags between the corners of a place as the camera really shows it."""
    place, camera = truth.places[name], truth.cameras[CAMERA]
    await press(tab, place.kind.capitalize())
    await expect(tab.locator(".sketch.drawing")).to_be_visible()
    await tab.wait_for_function("document.querySelector('.sketch img').naturalWidth")
    box, drawn = await tab.locator(".sketch img").bounding_box(), await tab.locator(".sketch-name").count()
    corners = (Pinhole(camera).outline(place)[::2] + 0.5) * box["width"] / camera.size_px[0] + (box["x"], box["y"])
    await tab.mouse.move(*corners[0])
    await tab.mouse.down()
    await tab.mouse.move(*corners[1], steps=3)
    await tab.mouse.up()
    await expect(tab.locator(".sketch-name")).to_have_count(drawn + 1)
    if place.part:
        await tab.get_by_label("Part", exact=True).click()
        await tab.get_by_role("option", name=f"({place.part})").click()
        await expect(tab.get_by_label("Name", exact=True)).to_have_value(f"bin-{place.part}")
    if place.cup:
        await tab.get_by_text("It comes in cups").click()
        for label, value in (("Parts in it", place.cup.parts), ("Full, in g", 1000 * place.cup.mass_kg)):
            await tab.get_by_label(label).fill(f"{value:g}")
            await tab.get_by_label(label).blur()
        await expect(tab.get_by_text("should be greater than 0")).to_have_count(0)


async def save(tab, version, why="", opener="Save…"):
    await press(tab, opener)
    await tab.get_by_label("Your name").fill("Ada")
    if why:
        await tab.get_by_label("Why").fill(why)
    await press(tab, "Save")
    await expect(tab.get_by_text(f"Version {version} is in force")).to_be_visible(timeout=SLOW_MS)
    await expect(tab.get_by_role("dialog")).to_have_count(0)


async def resume(tab):
    await press(tab, "Resume")
    await sees(tab, "The robot may move")


async def pick_passes(tab, part):
    await expect(ended := tab.get_by_text(f"{part} went to").or_(tab.get_by_text(f"bin-{part}: "))).to_be_visible(
        timeout=SLOW_MS
    )
    assert "and back" in await ended.inner_text()
