"""Who gets into the console, and what they may do there."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.async_api import expect
from starlette.responses import Response

from kitter.access.identity import Visitor
from kitter.access.people import Login, changing_people, check_password, hash_password
from kitter.errors import KitterError
from kitter.home import Home
from kitter.v1.console_pb2 import GetLinkRequest
from kitter.v1.graph_pb2 import ListProductsRequest, ReleaseRecipeRequest
from kitter_console.door.login import TRIES_A_MINUTE
from kitter_console.door.sessions import Sessions
from support.browser import browser_page
from support.commands import kitter
from support.console import PASSWORD, press, sees
from support.services import running

OPENING = """url => new Promise(end => {
    const socket = new WebSocket(url);
    socket.onopen = socket.onerror = event => end(event.type);
})"""


@asynccontextmanager
async def other_site(page):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n" + page.encode())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"


def cookies_of(response):
    return dict(header.split(";")[0].split("=", 1) for header in response.headers.getlist("set-cookie"))


async def test_only_its_own_page_gets_in_by_link_or_login(own_home):
    async with running(own_home, "console", "graph") as runtime:
        link = (await runtime.client.console.GetLink(GetLinkRequest())).url
        root = urljoin(link, "/")
        assert runtime.home.secret() not in link
        async with browser_page(base_url=root) as tab:
            browser = tab.request
            for path in ("/", "/camera.jpg?key=wrong", "/_nicegui_ws/socket.io/?EIO=4&transport=polling"):
                assert (await browser.get(path)).status == 401
            assert (await browser.post("/login", data="x" * 20_000)).status == 413

            with changing_people(runtime.home) as listed:
                listed.logins["anna"] = Login(role="operator", password_hash=hash_password(PASSWORD))
            await tab.goto("/live")
            for password, outcome in (("not this one", "do not match"), (PASSWORD, "Start a unit")):
                await tab.get_by_label("Name").fill("Anna")
                await tab.get_by_label("Password").fill(password)
                await press(tab, "Log in")
                await sees(tab, outcome)
            with changing_people(runtime.home) as listed:
                del listed.logins["anna"]
            await expect(tab.get_by_label("Password")).to_be_visible()

            assert (await browser.get(link)).status == 200
            assert (await browser.get("/", headers={"host": "other.example"})).status == 403
            upload = await browser.post("/_nicegui/client/a/upload/1", headers={"content-length": "200000000"})
            assert upload.status == 413

            # The browser sends the link's cookie to another port of this host, too.
            statuses = []
            tab.on("response", lambda answer: answer.url.startswith(root) and statuses.append(answer.status))
            form = f'<form method=post action="{root}logout"><button>Go</button></form>'
            async with other_site(f'<iframe src="{root}"></iframe>{form}') as elsewhere:
                await tab.goto(elsewhere)
                socket = f"ws://{urlsplit(root).netloc}/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
                assert await tab.evaluate(OPENING, socket) == "error"
                await press(tab, "Go")
                await sees(tab, "answers only its own page")
            assert set(statuses) == {403}
            await tab.goto("/live")
            assert await tab.evaluate(OPENING, socket) == "open"

            tries = [await browser.post("/login", form={"name": "x", "password": "y"}) for _ in range(TRIES_A_MINUTE)]
            assert (tries[0].status, tries[-1].status) == (401, 429)

        operator = runtime.client.acting_for(Visitor("anna", ("operator", "station")))
        assert (await operator.graph.ListProducts(ListProductsRequest())).products == ["gearbox"]
        with pytest.raises(KitterError, match="only an engineer"):
            await operator.graph.ReleaseRecipe(ReleaseRecipeRequest())
        await operator.close()


@pytest.mark.parametrize(("deployed", "by_link"), [(False, Visitor("", ("engineer", "station"))), (True, None)])
def test_beyond_loopback_the_link_only_makes_a_station(tmp_path, deployed, by_link):
    home, link, login = Home(tmp_path), Response(), Response()
    sessions = Sessions(home, "secret", "7400", deployed)
    with changing_people(home) as listed:
        listed.logins["anna"] = anna = Login(role="operator", password_hash=hash_password(PASSWORD))
    sessions.make_station(link)
    sessions.log_in(login, "anna", anna)
    assert sessions.visitor(cookies_of(link)) == by_link
    assert sessions.visitor(cookies_of(login)) == Visitor("anna", ("operator",))
    assert sessions.visitor(cookies_of(login) | cookies_of(link)) == Visitor("anna", ("operator", "station"))
    assert Sessions(home, "another cell's", "7400", deployed).visitor(cookies_of(login) | cookies_of(link)) is None
    with changing_people(home) as listed:
        listed.logins["anna"].role = "viewer"
    assert sessions.visitor(cookies_of(login) | cookies_of(link)) == Visitor("anna", ("viewer",))
    with changing_people(home) as listed:
        listed.logins["anna"].password_hash = hash_password("a new password")
    assert sessions.visitor(cookies_of(login)) is None


def test_a_login_is_made_listed_and_revoked(own_home):
    assert "at least 8" in kitter("access", "login", "anna", "--role", "operator", typed="short\n", code=2).stderr
    assert "unknown role" in kitter("access", "login", "anna", "--role", "station", code=2).stderr
    kitter("access", "login", "Anna", "--role", "Engineer", typed=f"{PASSWORD}\r\n")
    assert check_password(Home(own_home), "anna", PASSWORD).role == "engineer"
    assert check_password(Home(own_home), "anna", PASSWORD + "!") is None
    assert PASSWORD not in Home(own_home).people.read_text()
    assert json.loads(kitter("access", "list", "--json").stdout)["logins"] == [{"name": "anna", "role": "engineer"}]
    kitter("access", "revoke", "anna")
    assert check_password(Home(own_home), "anna", PASSWORD) is None
