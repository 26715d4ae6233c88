from urllib.parse import urlsplit

from playwright.async_api import expect

from kitter.example import demo_variant
from kitter.recipes.wire import to_message
from kitter.v1.console_pb2 import GetLinkRequest
from kitter.v1.events_pb2 import Event
from kitter.v1.graph_pb2 import ReleaseRecipeRequest
from kitter.v1.moves_pb2 import RobotResumed
from support.browser import browser_page
from support.services import running, show

expect.set_options(timeout=30_000)


async def test_an_operator_starts_a_unit_undoes_a_step_and_confirms_a_prediction(own_home):
    complete, with_gap = demo_variant()
    first = with_gap.steps[0].model_copy(update={"text": "<script>alert(1)</script> Place the housing"})
    recipe = with_gap.model_copy(update={"steps": (first, *with_gap.steps[1:])})
    services = ("state", "graph", "transfer", "inference", "console")
    async with running(own_home, *services, recipes=[complete]) as runtime, browser_page() as page:
        await runtime.client.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(recipe)))
        url = (await runtime.client.console.GetLink(GetLinkRequest())).url
        hosts = set()
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        await page.goto(url)

        await page.get_by_label("Product").click()
        await page.get_by_role("option", name=recipe.product).click()
        await page.get_by_role("button", name="Start").click()
        await expect(page.get_by_text("cannot see the whole fixture")).to_be_visible()
        await show(runtime)
        await page.get_by_role("button", name="Start").click()
        await expect(page.get_by_text(first.text)).to_be_visible()

        await page.get_by_role("button", name="Done").click()
        await expect(page.get_by_text("1 of 13 steps")).to_be_visible()
        await page.get_by_role("button", name="Undo").click()
        await expect(page.get_by_text("0 of 13 steps")).to_be_visible()

        await show(runtime)
        await show(runtime, housing=1, **{"ball-bearing": 2, "input-shaft": 1, "output-shaft": 1})
        await expect(page.get_by_text("5 of 13 steps")).to_be_visible()
        await expect(page.get_by_text("Suggested: 1 x Helical gear")).to_be_visible()
        await page.get_by_role("button", name="Confirm").click()
        await expect(page.get_by_text("Suggested")).to_have_count(0)
        await page.get_by_role("button", name="Approve the robot's actions for helical-gear").click()
        await expect(page.get_by_text("helical-gear has no template")).to_have_count(0)
        await page.locator(".panel", has_text="Fit the gear").get_by_role("button", name="Bring parts").click()
        await expect(page.locator(".text-3xl")).to_contain_text("Fit the gear")
        await runtime.log.publish(Event(robot_resumed=RobotResumed(epoch="e")))
        await expect(page.get_by_text("picks: helical-gear (predicted and confirmed)")).to_be_visible()
        assert hosts - {""} == {urlsplit(url).netloc}


async def test_a_half_built_unit_is_confirmed_paused_handed_over_and_its_mistake_shown(own_home):
    async with running(own_home, "state", "graph", "transfer", "console") as runtime, browser_page() as page:
        await show(runtime, housing=1, stud=8)
        await page.goto((await runtime.client.console.GetLink(GetLinkRequest())).url)
        await page.get_by_role("checkbox").click()
        await page.get_by_role("button", name="Start").click()
        await page.get_by_role("button", name="These are complete").click()
        await expect(page.get_by_text("2 of 13 steps")).to_be_visible()

        await page.get_by_role("button", name="Pause").click()
        await page.get_by_role("button", name="Hand over").click()
        await page.get_by_label("Name or badge").fill("Grace")
        await page.get_by_role("button", name="OK").click()
        await page.get_by_role("button", name="Go on").click()
        await show(runtime, housing=1, stud=8, nut=2)
        await expect(page.get_by_text("Out of order: tighten-nuts comes after place-washers")).to_be_visible()

        await page.get_by_text("Reopen").click()
        await page.locator(".q-menu").get_by_text("Place the housing").click()
        await expect(page.get_by_text("0 of 13 steps")).to_be_visible()
        words = [event.operator_acted async for event in runtime.log.history() if event.HasField("operator_acted")]
        assert {word.WhichOneof("action") for word in words} == {"progress", "paused", "operator", "undo"}


async def test_the_page_opens_only_from_its_link_and_only_for_itself(own_home):
    async with running(own_home, "console") as runtime, browser_page() as tab:
        browser = tab.request
        link = (await runtime.client.console.GetLink(GetLinkRequest())).url
        page = link.partition("?")[0]
        assert runtime.home.secret() not in link
        assert (await browser.get(page)).status == 401
        assert (await browser.get(f"{page}camera.jpg?key=wrong")).status == 401
        assert (await browser.get(link)).status == 200
        assert (await browser.get(page, headers={"host": "other.example"})).status == 403
        assert (await browser.get(page, headers={"origin": "http://other.example"})).status == 403
