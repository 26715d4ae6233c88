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
        await expect(page.get_by_text("Suggested: 1 x Helical gear")).to_be_visible()
        await page.get_by_role("button", name="Confirm").click()
        await expect(page.get_by_text("Suggested")).to_have_count(0)
        await runtime.log.publish(Event(robot_resumed=RobotResumed(epoch="e")))
        await expect(page.get_by_text("picks: helical-gear (predicted and confirmed)")).to_be_visible()
        assert hosts - {""} == {urlsplit(url).netloc}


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
