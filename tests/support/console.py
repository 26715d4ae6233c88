"""The console of a running cell, in a browser that minds where it sends requests."""

from contextlib import asynccontextmanager
from urllib.parse import urljoin, urlsplit

from playwright.async_api import expect

from kitter.access.people import Login, changing_people, hash_password
from kitter.v1.console_pb2 import GetLinkRequest
from support.browser import browser_page

expect.set_options(timeout=30_000)

PASSWORD = "a test's password"
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
"""A name that has to be shown as it is."""


@asynccontextmanager
async def console(runtime, path="/", role=None):
    """A tab at `path`: from the launcher's link, or logged in with `role` away from the station.

    At its end it fails if the page asked another host, opened an alert, or had an error in a script.
    """
    link = (await runtime.client.console.GetLink(GetLinkRequest())).url
    async with browser_page(base_url=urljoin(link, "/")) as tab:
        hosts, faults = set(), []
        tab.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        tab.on("websocket", lambda socket: hosts.add(urlsplit(socket.url).netloc))
        tab.on("dialog", lambda alert: faults.append(alert.message) or alert.dismiss())
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        if role:
            await log_in(runtime, tab, role)
        else:
            await tab.request.get(link, max_redirects=0)
        await tab.goto(path)
        yield tab
        assert hosts - {""} == {urlsplit(link).netloc}
        assert not faults


async def log_in(runtime, tab, role):
    """As a person who is named after their role. The tab stays on its page until it is loaded again."""
    with changing_people(runtime.home) as listed:
        listed.logins[role] = Login(role=role, password_hash=hash_password(PASSWORD))
    answer = await tab.request.post("/login", form={"name": role, "password": PASSWORD}, max_redirects=0)
    assert answer.status == 303


async def press(tab, name):
    await tab.get_by_role("button", name=name, exact=True).click()


async def sees(tab, text):
    await expect(tab.get_by_text(text).first).to_be_visible()
