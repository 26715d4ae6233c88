"""Build the demo's first unit at the console, and photograph the operator's page and the live cell."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from kitter.example import demo_variant
from support.attending import attend, attended_demo, start_unit
from support.console import sees

HERE = Path(__file__).parent


async def main(folder):
    os.environ["KITTER_HOME"] = str(home := folder / "home")
    async with attended_demo(folder, home, "--headless") as (_, tab, _):
        await start_unit(tab, demo_variant()[1].product)
        await attend(tab, until=re.compile("Take this.*Bringing", re.DOTALL))
        await tab.screenshot(path=HERE / "console-operator.png")
        await attend(tab, until="Is it Helical gear?")
        await tab.screenshot(path=HERE / "console-prediction.png")
        await tab.goto("/live")
        await sees(tab, "Completed")
        await tab.wait_for_timeout(2000)
        await tab.screenshot(path=HERE / "console-live.jpg")


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))
