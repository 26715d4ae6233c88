"""The operator's page on real services, with the test standing in for the camera."""

import os
import re
import signal
import time
from contextlib import contextmanager

from playwright.async_api import expect

from kitter.example import demo_variant, gearbox
from kitter.launch.running import find_running
from kitter.recipes.wire import to_message
from kitter.v1.graph_pb2 import ReleaseRecipeRequest
from kitter.v1.orders_pb2 import AddOrdersRequest, OrderLine, WorkOrder
from kitter.v1.state_pb2 import GetProgressRequest
from support.console import MARKUP, console, press, sees
from support.services import running, show

SERVICES = ("state", "graph", "transfer", "console")
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll('.bench, .work, .side, .fits')]
    .filter(box => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1)
    .map(box => box.className)"""


async def scan(tab, label, code):
    await tab.get_by_label(label, exact=True).fill(code)
    await tab.keyboard.press("Enter")


async def step_on(tab, key):
    """A button that has only just appeared takes no press, and nor does a key that was only just pressed."""
    await tab.locator(f"[data-key={key}]").last.click(trial=True)
    await tab.wait_for_timeout(450)
    await tab.keyboard.press(key)


async def logged(runtime, kind):
    return [getattr(event, kind) async for event in runtime.log.history() if event.HasField(kind)]


@contextmanager
def frozen(runtime, service):
    pid = find_running(runtime.home).pids[service]
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


async def test_a_unit_is_scanned_and_worked_by_pedal_and_touch(own_home):
    complete, with_gap = demo_variant()
    long_winded = {"text": f"{MARKUP} Place the housing, with care. " * 3, "precautions": ("Mind your fingers",) * 3}
    first = with_gap.steps[0].model_copy(update=long_winded)
    parts = with_gap.parts | {"housing": with_gap.parts["housing"].model_copy(update={"name": "<script>"})}
    recipe = with_gap.model_copy(update={"steps": (first, *with_gap.steps[1:]), "parts": parts})
    order = WorkOrder(id="WO-7", lines=[OrderLine(product=recipe.product, quantity=1, serial=s) for s in ("SN-1", "")])
    async with running(own_home, *SERVICES, "inference", recipes=[complete]) as runtime, console(runtime) as tab:
        await runtime.client.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(recipe)))
        await runtime.client.graph.AddOrders(AddOrdersRequest(orders=[order]))
        await sees(tab, "Order WO-7")
        await scan(tab, "Scan or type an order or a serial", "WO-7")
        await sees(tab, "cannot see the whole fixture")
        await show(runtime)
        await scan(tab, "Scan or type an order or a serial", "W0-7")
        await sees(tab, "W0-7 is no known order or serial")
        await press(tab, "Cancel")
        await scan(tab, "Scan or type an order or a serial", "SN-1")
        await sees(tab, "SN-1 · order WO-7")
        await sees(tab, first.text)
        await sees(tab, "1 x <script>")
        assert await tab.evaluate(OVERFLOWING) == []

        await tab.locator("[data-key=F1]").click(trial=True)
        await tab.keyboard.down("F1")
        await sees(tab, "1 of 13 steps")
        await tab.locator("[data-key=F1]").click(trial=True)
        await tab.evaluate("""() => ['keyup', 'keydown', 'keyup', 'keydown', 'keyup']
            .forEach(bounce => dispatchEvent(new KeyboardEvent(bounce, {key: 'F1'})))""")
        await tab.keyboard.up("F1")
        await step_on(tab, "F2")
        await sees(tab, "0 of 13 steps")
        assert [word.WhichOneof("action") for word in await logged(runtime, "operator_acted")] == ["done", "undo"]

        await show(runtime)
        await show(runtime, housing=1, **{"ball-bearing": 2, "input-shaft": 1, "output-shaft": 1})
        await sees(tab, "5 of 13 steps")
        await (
            tab.get_by_role("button", name="Fit the gear").or_(tab.get_by_role("heading", name="Fit the gear")).click()
        )
        await sees(tab, "Is it Helical gear?")
        await press(tab, "Why?")
        await sees(tab, "picks → helical-gear")
        await press(tab, "Close")
        await press(tab, "Confirm")
        await tab.get_by_role("button", name=re.compile(r"\d more")).click()
        await (
            tab.get_by_role("dialog")
            .get_by_role("alert")
            .filter(has_text="Helical gear")
            .get_by_text("Approve", exact=True)
            .click()
        )
        await expect(tab.get_by_role("dialog")).to_have_count(0)
        assert len(await logged(runtime, "task_approved")) == 1
        await step_on(tab, "F4")
        await tab.get_by_role("dialog").get_by_role("button", name="Helical gear").click()
        await expect(tab.get_by_role("dialog")).to_have_count(0)
        assert (await logged(runtime, "operator_acted"))[-1].bring == "fit-gear"

        await step_on(tab, "F6")
        await tab.get_by_role("dialog").get_by_role("button", name="Cover gasket").click()
        await scan(tab, "Scan or type the lot", "L-17")
        await sees(tab, "Lot L-17 is recorded")
        await step_on(tab, "F9")
        await press(tab, "A part is damaged")
        await sees(tab, "Reported.")
        assert [problem.text for problem in await logged(runtime, "problem_reported")] == ["A part is damaged"]
        assert await tab.evaluate(OVERFLOWING) == []


async def test_a_half_built_unit_meets_a_mistake_and_lost_connections(own_home):
    async with running(own_home, *SERVICES) as runtime, console(runtime) as tab:
        await show(runtime, housing=1, stud=8)
        await expect(tab.get_by_label("Product")).to_have_value(gearbox().product)
        await tab.get_by_role("checkbox").click()
        await press(tab, "Start")
        await press(tab, "Say how far it is")
        await press(tab, "These are complete")
        await sees(tab, "2 of 13 steps")

        await press(tab, "Pause")
        await sees(tab, "The unit is paused")
        await press(tab, "More")
        await press(tab, "Hand over")
        await scan(tab, "Name or badge", "Grace")
        await press(tab, "Resume")
        await expect(tab.get_by_text("The unit is paused")).to_have_count(0)
        await show(runtime, housing=1, stud=8, nut=2)
        await sees(tab, "Out of order: “Tighten the nuts” comes after “Put a washer on each stud”")
        await sees(tab, "Take 2 x Nut M10 off again")
        assert await tab.evaluate(OVERFLOWING) == []

        with frozen(runtime, "state"):
            await sees(tab, "No connection to the cell's state")
        await expect(tab.get_by_text("No connection to the cell's state")).to_have_count(0)

        await tab.locator("[data-key=F7]").click(trial=True)
        with frozen(runtime, "console"):
            await tab.locator("[data-key=F7]").dispatch_event("click")
            await expect(tab.locator("#lost")).to_be_visible()
            await tab.wait_for_timeout(4000)
        await sees(tab, "“Pause” reached the cell late")
        assert not (await runtime.client.state.GetProgress(GetProgressRequest())).progress.paused

        os.kill(find_running(runtime.home).pids["console"], signal.SIGKILL)
        time.sleep(2)  # noqa: ASYNC251  Holds up the launcher, which can restart it before the notice is due.
        await expect(tab.locator("#lost")).to_be_visible()
        await press(tab, "More")
        await press(tab, "Scrap the unit")
        await press(tab, "It was started by mistake")
        await sees(tab, "is scrapped")
        words = {word.WhichOneof("action") for word in await logged(runtime, "operator_acted")}
        assert words == {"progress", "paused", "operator", "scrap"}
