"""Recipes, review, the graph, orders and units, in Chromium. Every tab also checks that it asks no other host."""

import io
from urllib.parse import urlencode

import pytest
import pytest_asyncio
from mcap.reader import make_reader
from PIL import Image
from playwright.async_api import expect

from kitter.example import gearbox
from kitter.knowledge.facts import ACCEPTED, REJECTED, link_of, proposal
from kitter.recipes.wire import from_message, to_message
from kitter.v1 import graph_pb2 as pb
from kitter.v1.drafts_pb2 import EditDraftRequest, GetRecipeViewRequest, StepEdit
from kitter.v1.events_pb2 import Event, Picks, UnitStarted
from kitter.v1.orders_pb2 import GetOrderPageRequest
from kitter.v1.recipe_pb2 import EVIDENCE_VALUE, Limit, PartCount, Step
from support.console import MARKUP, console, log_in, press, sees
from support.finished_units import made_up_unit
from support.history import store_frame
from support.recipe_pages import (
    BEARING_BLOCK,
    choose,
    give,
    import_documents,
    picture,
    recipe_path,
    release,
    release_bearing_block,
    save,
)
from support.services import running, until

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def cell(tmp_path_factory):
    async with running(tmp_path_factory.mktemp("cell"), "graph", "inference", "archive", "console") as runtime:
        yield runtime


async def released(cell, product, recipe=None):
    message = to_message((recipe or gearbox()).model_copy(update={"product": product}))
    await cell.client.graph.ReleaseRecipe(pb.ReleaseRecipeRequest(recipe=message))
    return message


async def viewed(cell, product):
    return await cell.client.graph.GetRecipeView(GetRecipeViewRequest(product=product))


async def finish(cell, recipe, unit):
    """Returns once the graph has it."""
    await cell.log.publish(Event(unit_started=UnitStarted(serial=unit.serial, recipe=recipe)))
    event = await cell.log.publish(Event(unit_finished=unit))

    async def is_stored():
        stored = await cell.client.graph.GetLogPosition(pb.GetLogPositionRequest(cell=cell.settings.cell_id))
        return stored.position >= event.position

    await until(is_stored)


async def downloaded(tab, name):
    async with tab.expect_download() as download:
        await tab.get_by_role("link", name=name, exact=True).click()
    return (await (await download.value).path()).read_bytes()


async def has_picture(tab, width):
    await expect(tab.locator("img.snapshot").first).to_have_js_property("naturalWidth", width)


async def test_a_manual_is_taken_to_a_release_and_every_field_can_be_edited(cell):
    async with console(cell, "/recipes") as tab:
        await release_bearing_block(tab)
        recipe = from_message((await cell.client.graph.GetRecipe(pb.GetRecipeRequest(product="bearing-block"))).recipe)
        for made, meant in zip(recipe.steps, BEARING_BLOCK.steps, strict=True):
            assert (made.id, made.after, made.parts, made.evidence) == (
                meant.id,
                meant.after,
                meant.parts,
                meant.evidence,
            )
        assert recipe.parts["housing"].supply == "operator"
        await tab.locator(".box", has_text="Press the ball bearing").click()
        await has_picture(tab, 320)
        await save(tab)
        assert not (await viewed(cell, "bearing-block")).has_draft

        await press(tab, "New part")
        for field, value in {"Name": "Nut M8", "Quantity": "4", "Length [mm]": "15"}.items():
            await tab.get_by_label(field, exact=True).fill(value)
        await press(tab, "Save")
        await sees(tab, "Give the length, the width and the height")
        await tab.get_by_label("Length [mm]").fill("")
        await save(tab)
        await sees(tab, "No step uses 4 of 'nut-m8'")

        await press(tab, "New step")
        await press(tab, "Add a part")
        await choose(tab, "Part", "Nut M8")
        await press(tab, "Add a limit")
        await choose(tab, "Complete when", "within limits")
        await give(tab, "Picture", "nuts.png", picture(size=(64, 48)))
        await has_picture(tab, 64)
        await tab.get_by_role("checkbox", name="Optional").click()
        typed = {"Instruction": "Tighten the nuts", "Count": "4", "Measured": "torque", "Least": "0", "Most": "5.5"}
        typed |= {"Tools, one a line": "wrench\nsocket", "Precautions, one a line": "Crosswise", "Seconds": "12.5"}
        for field, value in typed.items():
            await tab.get_by_label(field, exact=True).fill(value)
        await choose(tab, "Hides from the camera", "Ball bearing")
        await tab.get_by_text("New step", exact=True).last.click()
        await save(tab)
        await tab.reload()
        await sees(tab, "Optional · 4 x Nut M8")
        added = (await viewed(cell, "bearing-block")).recipe.steps[3]
        assert added == Step(
            id="tighten-the-nuts",
            text="Tighten the nuts",
            after=["insert-input-shaft"],
            parts=[PartCount(part="nut-m8", count=4)],
            tools=["wrench", "socket"],
            evidence=EVIDENCE_VALUE,
            precautions=["Crosswise"],
            seconds=12.5,
            optional=True,
            limits=[Limit(quantity="torque", min=0, max=5.5, count=1)],
            hides=["ball-bearing"],
            picture=added.picture,
            picture_sha256=added.picture_sha256,
        )
        await tab.locator(".box", has_text="Insert the input shaft").click()
        await press(tab, "Remove it")
        await press(tab, "Yes, remove")
        await expect(tab.get_by_role("dialog")).to_have_count(0)
        await tab.get_by_role("tab", name="Changes").click()
        await sees(tab, "Step 'insert-input-shaft' is gone")
        assert b"tighten-the-nuts" in await downloaded(tab, "YAML")


async def test_a_second_editor_is_told_and_an_operator_is_refused_a_release(cell):
    first = (await released(cell, "shared")).steps[0]
    async with console(cell, recipe_path("shared"), role="engineer") as tab:
        await tab.locator(".box", has_text="Place the housing").click()
        await tab.get_by_label("Instruction").fill("Mine")
        (theirs := Step()).CopyFrom(first)
        theirs.text = "Theirs"
        edit = StepEdit(before=first, after=theirs)
        await cell.client.graph.EditDraft(EditDraftRequest(product="shared", editor="bo", step=edit))
        await press(tab, "Save")
        await sees(tab, "is now 'Theirs'")
        assert (await viewed(cell, "shared")).recipe.steps[0].text == "Theirs"
        await press(tab, "Overrule them")
        await sees(tab, "Draft, saved by engineer")

        await log_in(cell, tab, "operator")
        await tab.reload()
        await press(tab, "Release")
        await sees(tab, "is now 'Mine'")
        await press(tab, "Yes, release")
        await sees(tab, "Only an engineer may do this")
        assert (await viewed(cell, "shared")).newest_version == 1


async def test_the_review_is_worked_by_keyboard_and_reaches_the_recipe(cell):
    await released(cell, "keyed")
    said = {"source": "file:m.md", "sentence": "Use the putty knife.", "tail_words": "putty knife"}
    tools = ["tool:knife", "tool:hammer", "tool:wrnch"]
    facts = [proposal(("keyed/fit-cover", "uses_tool", t), confidence=n / 10, **said) for n, t in enumerate(tools, 1)]
    await cell.client.graph.AddFacts(pb.AddFactsRequest(facts=facts))

    async def key(name, then_shown):
        await tab.keyboard.press(name)
        await expect(tab.locator(".triple.large")).to_contain_text(then_shown)
        await expect(tab.locator(".busy")).to_have_count(0)

    async with console(cell, "/review?text=keyed/") as tab:
        await expect(tab.locator(".stressed")).to_have_text("putty knife")
        await tab.keyboard.press("Control+a")
        await key("j", "tool:hammer")
        await key("a", "tool:wrnch")
        await key("u", "tool:hammer")
        await key("r", "tool:wrnch")
        await tab.keyboard.press("c")
        await expect(tab.get_by_label("Tail")).to_be_focused()
        await tab.keyboard.type("torque wrench")
        await key("Enter", "tool:knife")
        await expect(tab.get_by_role("dialog")).to_have_count(0)
        await tab.keyboard.press("a")
        await sees(tab, "Nothing that waits is like that")
        pages = cell.client.graph.ListFacts(pb.ListFactsRequest(heads=["keyed/fit-cover"]))
        assert {
            link_of(fact.triple)[2]: fact.status async for each in pages for fact in each.facts if fact.reviewer
        } == {
            "tool:knife": ACCEPTED,
            "tool:hammer": REJECTED,
            "tool:wrnch": REJECTED,
            "tool:torque wrench": ACCEPTED,
        }
        await tab.goto(recipe_path("keyed"))
        await press(tab, "Apply to the draft")
        await release(tab)
        assert from_message((await viewed(cell, "keyed")).recipe).steps[8].tools[-2:] == ("torque wrench", "knife")


async def test_the_graph_is_searched_walked_and_asked(cell):
    steps = tuple(s.model_copy(update={"tools": ()}) if s.id == "fit-gasket" else s for s in gearbox().steps)
    await released(cell, "bare", gearbox().model_copy(update={"steps": steps}))
    async with console(cell, "/graph") as tab:
        await tab.get_by_label("Search the graph").fill("STUDS bare")
        await tab.get_by_role("cell", name="bare/screw-in-studs").click()
        await tab.locator(".box", has_text="bare/fit-gasket").click()
        await expect(tab.locator(".box", has_text="kind:fit-gasket")).to_be_visible()
        await tab.get_by_role("tab", name="List").click()
        await expect(tab.get_by_role("row", name="bare/fit-gasket picks gasket Accepted")).to_be_visible()
        await tab.get_by_role("tab", name="Ask").click()
        await expect(tab.get_by_label("Tail")).to_have_value("?")
        await tab.get_by_label("Relation", exact=True).fill("uses_tool")
        await press(tab, "Ask")
        best = tab.locator(".answer").first
        await expect(best).to_contain_text("tool:scraper")
        await expect(best.locator(".triple").first).to_contain_text("bare/fit-gasket")
        await best.get_by_role("button", name="Send to review").click()
        await sees(tab, "It waits in review")
        await tab.get_by_label("Relation", exact=True).fill("use_tool")
        await press(tab, "Ask")
        await sees(tab, "did you mean 'uses_tool'")


async def test_a_part_named_as_markup_is_text_on_every_page(cell):
    """On its way, this also takes orders and a unit through their pages."""
    product = "<script>"
    async with console(cell, "/units") as tab:
        await sees(tab, "No such units")
        recipe = f"""
            product: x
            parts: {{'{MARKUP}': {{name: '{MARKUP}', quantity: 1}}}}
            steps:
              - {{id: '{MARKUP}', text: 'Fit {MARKUP}', parts: {{'{MARKUP}': 1}}, tools: ['{MARKUP}']}}
              - {{id: open, text: Open}}
        """
        await import_documents(tab, product, {"Manual, step": ("r.yaml", recipe)})
        await expect(tab.locator(".box").first).to_contain_text(f"Fit {MARKUP}")
        for name in ("Steps", "Parts"):
            await tab.get_by_role("tab", name=name).click()
            await expect(tab.get_by_role("cell", name=MARKUP, exact=True).first).to_be_visible()
        await release(tab)
        await tab.goto("/recipes")
        await sees(tab, product)
        await tab.goto(f"/graph?{urlencode({'name': product})}")
        await expect(tab.locator(".box", has_text=MARKUP).first).to_be_visible()

        await tab.goto("/orders")
        await give(tab, "A table of orders", "o.csv", f"order,product,quantity\n{MARKUP},{product},2\n")
        await sees(tab, f"2 x {product}")
        await tab.get_by_label("Order number").fill("WO-2")
        await choose(tab, "Product", product)
        await press(tab, "Add")
        await tab.get_by_role("cell", name="WO-2").click()
        await press(tab, "Cancel the order")
        await press(tab, "Yes, cancel it")
        await sees(tab, "is off the queue")
        assert [order.id for order in (await cell.client.graph.GetOrderPage(GetOrderPageRequest())).orders] == [MARKUP]

        Image.new("RGB", (77, 50)).save(jpeg := io.BytesIO(), "JPEG")
        unit = made_up_unit(1, [store_frame(cell.home, jpeg.getvalue())])
        unit.serial, unit.product, unit.order = MARKUP, product, MARKUP
        unit.steps[0].step, unit.steps[0].parts[0].part = "open", MARKUP
        unit.confirmed.append(Picks(step="open", parts=unit.steps[0].parts))
        unit.timeline.operator.add(activity="ACTIVITY_WAITING", start_s=0, end_s=90, step=MARKUP, part=MARKUP)
        await finish(cell, (await viewed(cell, product)).recipe, unit)
        await tab.goto("/units")
        await expect(tab.locator(".meters").last).to_contain_text(MARKUP)
        assert MARKUP.encode() in await downloaded(tab, "CSV")
        await tab.get_by_role("cell", name=MARKUP).first.click()
        await sees(tab, f"for {MARKUP}, before “Fit {MARKUP}”")
        await tab.get_by_text("As built").scroll_into_view_if_needed()
        await has_picture(tab, 77)
        assert b"seen on the fixture" in await downloaded(tab, "CSV")
        assert make_reader(io.BytesIO(await downloaded(tab, "Recording"))).get_summary().statistics.message_count > 1

        await tab.goto(f"/review?{urlencode({'text': product})}")
        await expect(tab.locator(".triple.large")).to_contain_text(MARKUP)
        await has_picture(tab, 77)

        unit.serial = "old"
        unit.ClearField("timeline")
        await finish(cell, (await viewed(cell, product)).recipe, unit)
        await tab.goto("/units/unit?serial=old")
        await sees(tab, "stored by an earlier kitter")
        await sees(tab, MARKUP)
