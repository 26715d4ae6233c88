"""One open page: who looks at it, their client of the cell, and the work that lasts as long as it does."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import grpc
from nicegui import background_tasks, ui

from kitter.access.identity import Visitor
from kitter.access.rights import may_call
from kitter.client import AsyncClient
from kitter.errors import KitterError
from kitter.runtime.channels import stream_errors
from kitter.v1.motion_pb2 import StopRequest

_BEAT_S = 0.4
_STALE_S = 5.0


@dataclass(frozen=True)
class Screen:
    client: AsyncClient
    """Its calls carry the visitor's roles, and the services check them."""
    visitor: Visitor
    cell_id: str

    @property
    def person(self) -> str:
        """Who is recorded as having edited or decided something. Whoever followed the link has no name."""
        return self.visitor.name or f"station of {self.cell_id}"

    def query(self, name: str) -> str:
        """A parameter of the page's address; empty if it is not there."""
        return ui.context.client.request.query_params.get(name, "")

    async def stop_robot(self) -> None:
        await self.client.motion.Stop(StopRequest())

    def may(self, call: str) -> bool:
        """Whether a call such as `MotionService/Resume` would be let through. For hints only."""
        return may_call(call, self.visitor.roles)


def keep(work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
    """Run `work`, which may draw, until it ends or the page is closed."""
    page = ui.context.client

    async def in_page() -> None:
        with page.content, refusals_shown():
            await work

    task = background_tasks.create(in_page())
    page.on_delete(lambda: task.cancel())
    return task


def every(seconds: float, look: Callable[[], Awaitable[object]]) -> asyncio.Task[Any]:
    """Call `look` now and after each pause. It has to catch the errors that should not end this."""

    async def again() -> None:
        while True:
            await look()
            await asyncio.sleep(seconds)

    return keep(again())


def redrawn(container: ui.element, draw: Callable[[], object], content: Callable[[], object]) -> Callable[[], None]:
    """Return a function that draws again only if `content` differs, so that no button vanishes under a finger."""
    drawn: object = object()

    def redraw() -> None:
        nonlocal drawn
        if (now := content()) != drawn:
            drawn = now
            container.clear()
            with container:
                draw()

    return redraw


@contextmanager
def refusals_shown() -> Iterator[None]:
    """A service's refusal ends the block, and is shown in its own words."""
    page = ui.context.client  # The button that was pressed may be gone by the time the answer comes.
    try:
        with stream_errors("cell's"):
            yield
    except KitterError as error:
        with page:
            show_problem(error)


def show_problem(error: Exception | str) -> None:
    if isinstance(error, grpc.RpcError):
        error = str(error.details())
    elif not isinstance(error, KitterError | str):
        error = "Something went wrong in the console. Its log has the cause."
    ui.notify(sentence(str(error)), type="negative", position="top", timeout=8000, close_button="OK", multi_line=True)


def show_success(text: str) -> None:
    ui.notify(text, type="positive", position="top", timeout=3000)


def sentence(text: str) -> str:
    """A message that begins with a word, not with someone's name for a thing, gets a capital."""
    return text[0].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def beat_while(is_let_in: Callable[[], bool]) -> None:
    """Tell the browser that the console is there, until the visitor's login ends."""
    page = ui.context.client

    async def beat() -> None:
        while is_let_in():
            page.run_javascript(f"kitter.beat({time.monotonic():.3f})")
            await asyncio.sleep(_BEAT_S)
        ui.navigate.reload()
        await asyncio.sleep(_BEAT_S)
        page.delete()  # For a browser that does not obey.

    keep(beat())


def is_stale(beat: float) -> bool:
    """Whether a press was made so long ago, by the last beat that its screen had heard, that it must not count."""
    return not time.monotonic() - beat < _STALE_S
