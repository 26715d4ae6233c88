"""Time the console in Chromium: from an event to the paint that shows it, and from a lost link to its notice."""

import asyncio
import json
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import typer

from kitter.launch.running import find_running
from kitter.recipes.model import Recipe, Step
from kitter.recipes.wire import to_message
from kitter.v1.events_pb2 import OperatorActed
from kitter.v1.graph_pb2 import ReleaseRecipeRequest
from kitter.v1.state_pb2 import ActRequest, StartUnitRequest

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.console import console, sees
from support.services import running, show

# A message posted from an animation frame is handled once that frame is painted.
WATCH = """([selector, text]) => { window.paintedAt = new Promise(done => {
    const look = () => {
        const found = document.querySelector(selector);
        if (!found?.checkVisibility() || !found.textContent.includes(text)) return requestAnimationFrame(look);
        const {port1, port2} = new MessageChannel();
        port1.onmessage = () => done(Date.now());
        port2.postMessage(0);
    };
    look();
}) }"""


def main(events: int = 100) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(asyncio.run(_measure(Path(folder), events)), indent=2))


def _three_chains(count: int) -> Recipe:
    steps = (Step(id=f"s{n}", text=f"Step {n}", parts={}, after=[f"s{n - 3}"] * (n >= 3)) for n in range(count))
    return Recipe(product=f"chains-{count}", parts={}, steps=tuple(steps))


async def _measure(home: Path, events: int) -> dict[str, object]:
    figures: dict[str, object] = {}
    async with running(home, "state", "graph", "transfer", "archive", "console") as runtime, console(runtime) as tab:
        state = runtime.client.state

        async def until_painted_ms(cause, selector: str, text: str) -> float:
            await tab.evaluate(WATCH, [selector, text])
            began_ms = time.time() * 1000
            await cause()
            return await tab.evaluate("paintedAt") - began_ms

        await show(runtime)
        for page, steps in (("/", 13), ("/", 1000), ("/live", 13)):
            recipe = _three_chains(steps)
            await runtime.client.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(recipe)))
            serial = (await state.StartUnit(StartUnitRequest(product=recipe.product))).progress.serial
            await tab.goto(page)
            await sees(tab, serial)
            times_ms = []
            for number in range(events):
                is_undo = number % 2
                act = ActRequest(acted=OperatorActed(serial=serial, **{"undo" if is_undo else "done": "s0"}))
                on_page = (
                    (".unit-progress", f"{1 - is_undo} of")
                    if page == "/"
                    else (".event:not(.routine)", "Undid" if is_undo else "Completed")
                )
                times_ms.append(await until_painted_ms(lambda act=act: state.Act(act), *on_page))
                await asyncio.sleep(0.1)
            p50, p95 = np.percentile(times_ms, [50, 95]).round()
            figures[f"{page} with {steps} steps"] = {"p50_ms": p50, "p95_ms": p95}
            await state.Act(ActRequest(acted=OperatorActed(serial=serial, scrap="timed")))

        await tab.goto("/")
        await sees(tab, "Start a unit")
        for service, notice in (("console", ("#lost", "")), ("state", (".alert.bad", "No connection"))):
            pid, times_ms = find_running(runtime.home).pids[service], []
            for number in range(5):
                await asyncio.sleep(1.5 + number / 10)
                freeze = lambda pid=pid: asyncio.to_thread(os.kill, pid, signal.SIGSTOP)  # noqa: E731
                times_ms.append(await until_painted_ms(freeze, *notice))
                os.kill(pid, signal.SIGCONT)
            figures[f"frozen {service}"] = {"longest_ms": round(max(times_ms))}
    return figures


if __name__ == "__main__":
    typer.run(main)
