"""Set up the gearbox's cell through the console, on the simulated devices, and draw the page on the way.

With a folder as its argument, it also test-picks, and draws the other tabs there.
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from playwright.async_api import expect

from support import setting_up
from support.console import console, press, sees

KEPT = ("places", "camera")


async def draw(tab, name):
    await asyncio.sleep(1)
    if len(sys.argv) > 1:
        await tab.screenshot(path=Path(sys.argv[1]) / f"{name}.png")
    if name in KEPT:
        await tab.screenshot(path=Path(__file__).with_name(f"console-setup-{name}.jpg"), quality=85)


async def set_up(cell, tab):
    await setting_up.start_calibration(tab, views=15)
    await expect(tab.get_by_text("9 of 15 views")).to_be_visible(timeout=setting_up.SLOW_MS)
    await draw(tab, "camera")
    await expect(tab.get_by_text("Pose error")).to_be_visible(timeout=setting_up.SLOW_MS)
    await draw(tab, "calibrated")
    await setting_up.use_calibration(tab)
    await setting_up.save(tab, 2, "First calibration")
    await setting_up.open_tab(tab, "Places")
    for name in sorted(cell.truth.places.keys() - {"slot-1"}, key=lambda name: (name == "bin-stud", name)):
        await setting_up.draw(tab, cell.truth, name)
    await draw(tab, "places")
    await setting_up.save(tab, 3, "Bins, tray and fixture for the gearbox")
    await draw(tab, "list")
    await setting_up.open_tab(tab, "Products")
    await sees(tab, "A unit can start")
    await draw(tab, "products")
    await setting_up.open_tab(tab, "Versions")
    await draw(tab, "versions")


async def try_out(cell, tab):
    await setting_up.open_tab(tab, "Test picks")
    await setting_up.resume(tab)
    await press(tab, "Test pick bin-stud")
    await setting_up.pick_passes(tab, "stud")
    await press(tab, "Test pick bin-spur-gear")
    await press(tab, "Approve and test")
    await setting_up.pick_passes(tab, "spur-gear")
    await draw(tab, "picks")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"KITTER_HOME": f"{folder}/home", "KITTER_CLOCK_RATE": os.environ.get("KITTER_CLOCK_RATE", "4")}
        async with setting_up.delivered_cell(Path(folder)) as cell, console(cell, "/setup") as tab:
            await set_up(cell, tab)
            if len(sys.argv) > 1:
                await try_out(cell, tab)


asyncio.run(main())
