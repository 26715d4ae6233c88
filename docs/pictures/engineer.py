"""Draw the console's pages for recipes, review, the graph, orders and units, with made-up units.

PYTHONPATH=tests python docs/pictures/engineer.py [FOLDER]

With a folder, it draws every page there; without, only those that the manual shows.
"""

import asyncio
import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

from kitter.example import gearbox
from kitter.home import Home
from kitter.knowledge.facts import proposal
from kitter.knowledge.graph import Graph
from kitter.knowledge.opening import open_store
from kitter.recipes.wire import to_message
from kitter.settings import Settings
from kitter.v1.drafts_pb2 import EditDraftRequest, StepEdit
from kitter.v1.orders_pb2 import AddOrdersRequest, OrderLine, WorkOrder
from support.console import console, press, sees
from support.finished_units import store_units
from support.graphs import add
from support.history import store_frame
from support.recipe_pages import recipe_path
from support.services import running

HERE = Path(__file__).parent
IN_THE_MANUAL = ("recipe", "unit")


def fill(home: Path) -> None:
    with open_store(Settings(home=home)) as store:
        graph, jpeg = Graph(store), io.BytesIO()
        Image.open(HERE.parent / "cell.png").convert("RGB").save(jpeg, "JPEG")
        store_units(store, 1_240, [store_frame(Home(home), jpeg.getvalue())])
        lines = ([OrderLine(product="gearbox", quantity=quantity)] for quantity in (50, 20, 120, 8))
        graph.AddOrders(
            AddOrdersRequest(orders=[WorkOrder(id=f"WO-{n}", lines=own) for n, own in enumerate(lines, 1025)])
        )
        before, after = (next(s for s in to_message(gearbox()).steps if s.id == "fit-gasket") for _ in range(2))
        after.ClearField("tools")
        graph.EditDraft(EditDraftRequest(product="gearbox", editor="ada", step=StepEdit(before=before, after=after)))
        sentence = "Clean the sealing face with a putty knife, and lay the gasket on it."
        read = {"source": "file:manual.pdf", "place": "manual.pdf:page 4", "sentence": sentence}
        add(
            graph,
            proposal(
                ("gearbox/fit-gasket", "uses_tool", "tool:knife"), confidence=0.58, tail_words="putty knife", **read
            ),
            proposal(("gearbox/fit-gear", "uses_material", "material:oil"), source="file:manual.pdf", confidence=0.71),
            proposal(("gearbox/fit-cover", "uses_tool", "tool:soft mallet"), source="model:3", confidence=0.83),
        )


async def main(folder: Path | None) -> None:
    async def draw(name: str, shown: str) -> None:
        await sees(tab, shown)
        await tab.mouse.move(0, 0)
        await asyncio.sleep(0.7)
        if folder or name in IN_THE_MANUAL:
            await tab.screenshot(path=(folder or HERE) / f"console-{name}.png")

    with tempfile.TemporaryDirectory() as temporary:
        fill(home := Path(temporary) / "home")
        async with running(home, "graph", "inference", "archive", "console") as cell, console(cell, "/recipes") as tab:
            await draw("recipes", "Version 1")
            await tab.goto(recipe_path("gearbox"))
            await draw("recipe", "probably needs")
            await tab.locator(".box", has_text="input bore").click()
            await draw("step", "Add a limit")
            await press(tab, "Cancel")
            await tab.get_by_role("tab", name="Changes").click()
            await draw("changes", "no longer has")
            for path, shown in {"review": "putty knife", "orders": "WO-1025", "units": "Failures by stage"}.items():
                await tab.goto(f"/{path}")
                await draw(path, shown)
            await tab.get_by_text("GB-001236").click()
            await draw("unit", "Timeline")
            await tab.mouse.wheel(0, 640)
            await draw("as-built", "As built")
            await tab.goto("/graph?name=gearbox/fit-gasket")
            await tab.locator(".box", has_text="gearbox/fit-cover").click()
            await draw("graph", "kind:fit-cover")
            await tab.get_by_role("tab", name="Ask").click()
            await tab.get_by_label("Head", exact=True).fill("gearbox/fit-plug")
            await tab.get_by_label("Relation", exact=True).fill("uses_tool")
            await press(tab, "Ask")
            await draw("ask", "Send to review")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else None))
