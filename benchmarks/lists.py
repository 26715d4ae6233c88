"""Time the console's long lists in Chromium, from a person's action until the answer is on the page.

    python benchmarks/lists.py DATA [--units 100000] [--waiting-all] [--neo4j]

DATA holds train.tsv, valid.tsv and test.tsv. The first is imported as accepted, and the others wait in review; with
--waiting-all, all three do. The units are made up. A search's time includes the 150 ms for which its box waits.
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlencode

import psutil
import typer

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from kitter.home import Home
from kitter.knowledge.graph import Graph
from kitter.knowledge.opening import open_store
from kitter.launch.running import find_running
from kitter.settings import Settings
from kitter.v1.orders_pb2 import AddOrdersRequest, OrderLine, WorkOrder
from support.commands import KITTER
from support.console import console, press
from support.finished_units import store_units
from support.neo4j_server import neo4j_server
from support.services import running

TIMES = 5
ORDERS = 2_000


class Stopwatch:
    def __init__(self, tab) -> None:
        self.tab = tab
        self.seconds: dict[str, list[float]] = defaultdict(list)

    async def time(self, what: str, action, shown: str, started_s: float | None = None, within: str = "body") -> float:
        """Until the text of the first element that `within` selects holds `shown`. Returns when that began."""
        started_s = started_s or time.monotonic()
        if action:
            await action
        is_shown = "([within, text]) => document.querySelector(within)?.textContent.includes(text)"
        await self.tab.wait_for_function(is_shown, arg=[within, shown], timeout=120_000)
        self.seconds[what].append(time.monotonic() - started_s)
        return started_s


async def time_units(watch: Stopwatch, units: int) -> None:
    tab = watch.tab
    for what in ("Units, the first time", *["Units"] * TIMES):
        started_s = await watch.time(f"{what}: the newest", tab.goto("/units"), f"GB-{units - 1:06}")
        await watch.time(f"{what}: figures over all", None, "Failures by stage", started_s)
    for page in range(1, TIMES + 1):
        await watch.time("Units: next page", press(tab, "Next"), f"GB-{units - 1 - 10 * page:06}")
    for number in range(0, units, units // TIMES):
        await watch.time("Units: search", tab.get_by_label("Serial or order").fill(f"b-{number:06}"), f"GB-{number:06}")
    for number in range(TIMES):
        await watch.time("A unit's record", tab.goto(f"/units/unit?serial=GB-{number:06}"), "How that is known")
    await tab.goto("/orders")
    for number in range(100, ORDERS, ORDERS // TIMES):
        await watch.time("Orders: search", tab.get_by_label("Search orders").fill(f"o-{number:05}"), f"WO-{number:05}")


async def time_facts(watch: Stopwatch, names: list[str]) -> None:
    tab = watch.tab
    await tab.goto(f"/graph?{urlencode({'name': 'nut'})}")
    for name in names:
        await watch.time("Graph: search", tab.get_by_label("Search the graph").fill(name), name, within="td")
        await watch.time(
            "Graph: open one of the five largest hubs", tab.get_by_role("cell").first.click(), "Links 1 to 10"
        )
        await watch.time("Graph: its next links", press(tab, "Next links"), "Links 11 to 20")
    await tab.goto(f"/graph?{urlencode({'name': 'gearbox/fit-gasket'})}")
    await tab.get_by_role("tab", name="Ask").click()
    for relation in ("picks", "next_step", "operation", "uses_tool", "step_kind"):
        await tab.get_by_label("Relation", exact=True).fill(relation)
        await tab.evaluate("document.querySelectorAll('.answer').forEach(answer => answer.textContent = '')")
        await watch.time("Graph: ask", press(tab, "Ask"), "Send to review")
    for what in ("Review, the first time", *["Review"] * TIMES):
        await watch.time(f"{what}: open", tab.goto("/review"), "the least sure first")
    waiting = int((await tab.get_by_text("the least sure first").inner_text()).split()[2].replace(",", ""))
    for left in range(waiting - 1, waiting - 1 - TIMES, -1):
        await tab.locator(".busy").wait_for(state="detached")
        await watch.time("Review: accept by key", tab.keyboard.press("a"), f"1 of {left:,},")
    print(f"{waiting:,} waited in review")


async def measure(home: Path, units: int, hubs: list[str]) -> None:
    async with running(home, "graph", "inference", "console") as cell, console(cell, "/recipes") as tab:
        watch = Stopwatch(tab)
        await time_units(watch, units)
        await time_facts(watch, hubs)
        memory = psutil.Process(find_running(Home(home)).pids["graph"]).memory_info().rss
    for what, seconds in watch.seconds.items():
        print(f"{what}: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")
    print(f"The graph service holds {memory / 1e6:.0f} MB")


def main(data: Path, units: int = 100_000, waiting_all: bool = False, neo4j: bool = False) -> None:
    train, *others = (data / f"{split}.tsv" for split in ("train", "valid", "test"))
    degrees = Counter(name for line in train.read_text().splitlines() for name in line.split("\t")[::2])
    with tempfile.TemporaryDirectory() as folder, neo4j_server(Path(folder)) if neo4j else nullcontext({}) as variables:
        os.environ.update(variables, KITTER_HOME=f"{folder}/home", KITTER_CELL_KIND="simulated")
        with open_store(Settings()) as store:
            store_units(store, units)
            lines = [OrderLine(product="gearbox", quantity=50)]
            Graph(store).AddOrders(
                AddOrdersRequest(orders=[WorkOrder(id=f"WO-{n:05}", lines=lines) for n in range(ORDERS)])
            )
        for arguments in [["--propose", train, *others]] if waiting_all else [[train], ["--propose", *others]]:
            subprocess.run([KITTER, "graph", "import", *arguments], stdout=sys.stderr, check=True)
        asyncio.run(measure(Path(folder) / "home", units, [name for name, _ in degrees.most_common(TIMES)]))


if __name__ == "__main__":
    typer.run(main)
