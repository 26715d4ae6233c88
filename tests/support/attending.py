"""A person at the console of the whole simulated cell, whose simulated hands do the building."""

import re
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

from playwright.async_api import TimeoutError as NotInTime

from kitter.client import AsyncClient
from kitter.home import Home
from support.commands import demo_in_background
from support.console import console


@asynccontextmanager
async def attended_demo(folder, home, *options):
    """Yields the cell, a tab at its operator's page, and the process."""
    with demo_in_background(folder, "--attended", *options) as (demo, _):
        cell = SimpleNamespace(client=AsyncClient.local(home), home=Home(home))
        try:
            async with console(cell) as tab:
                yield cell, tab, demo
        finally:
            await cell.client.close()


async def start_unit(tab, product):
    await tab.get_by_label("Product").fill(product)
    await tab.get_by_role("option", name=product, exact=True).click()
    await attend(tab, until=re.compile(r"\d+ of \d+ steps"), presses=["Start"])  # The fixture may not be clear yet.


async def attend(tab, until, presses=("Resume", "Approve")):
    """Press each of these buttons whenever it is offered, until that text is shown."""
    for _ in range(1000):
        if await tab.get_by_text(until).first.is_visible():
            return
        for name in presses:
            offered = tab.get_by_role("button", name=name, exact=True, disabled=False)
            if await offered.count():
                with suppress(NotInTime):  # It may be gone by now.
                    await offered.first.click(timeout=2000)
        await tab.wait_for_timeout(250)
    raise AssertionError(f"the screen never showed {until!r}: {await tab.locator('.bench').inner_text()}")
