"""Put the pages, the files and the door together."""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

from fastapi import FastAPI, Request, Response
from nicegui import ui

from kitter.access.identity import Visitor
from kitter.client import AsyncClient
from kitter.errors import BadInput, KitterError, NotFound, Unavailable
from kitter.runtime.channels import stream_errors
from kitter_console import engineer
from kitter_console.door.login import login_routes
from kitter_console.door.sessions import Sessions
from kitter_console.shell.frame import draw_frame
from kitter_console.shell.pages import FILES, PAGES, Page, Serve
from kitter_console.shell.screen import Screen, beat_while, sentence, show_problem
from kitter_console.shell.widgets import button, notice

_SHELL = Path(__file__).with_name("shell")
_LOST = (
    '<div id="lost" role="alert"><b>⚠ No connection to the cell</b>'
    "<span>What this screen shows is old, and its buttons do nothing. It will come back by itself.</span>"
    "<span>To stop the robot, use its own stop button.</span></div>"
)
_STATUS_OF_ERROR = {NotFound: 404, BadInput: 400, Unavailable: 503, KitterError: 409}


def build_site(client: AsyncClient, sessions: Sessions, cell_id: str) -> FastAPI:
    import_module("kitter_console.operator.page")
    for module in pkgutil.iter_modules(engineer.__path__, f"{engineer.__name__}."):
        import_module(module.name)

    site, client_for = FastAPI(openapi_url=None), cache(client.acting_for)
    site.include_router(login_routes(sessions, cell_id))
    for path, serve in FILES.items():
        _add_file(site, path, serve, client_for)
    for page in PAGES:
        _add_page(page, sessions, lambda visitor: Screen(client_for(visitor), visitor, cell_id))

    for field in (ui.input, ui.number, ui.select, ui.textarea):
        field.default_props("outlined dense")
    ui.add_css((_SHELL / "look.css").read_text(), shared=True)
    ui.add_head_html(f"<script>{(_SHELL / 'screen.js').read_text()}</script>", shared=True)
    ui.add_body_html(_LOST, shared=True)
    ui.run_with(site, favicon="⚙", language="en-US", reconnect_timeout=10, show_welcome_message=False)
    return site


def _add_file(site: FastAPI, path: str, serve: Serve, client_for: Callable[[Visitor], AsyncClient]) -> None:
    @site.get(path)
    async def answer(request: Request) -> Response:
        try:
            with stream_errors("cell's"):
                response = await serve(client_for(request.state.visitor), request.query_params)
        except KitterError as error:
            status = next(status for kind, status in _STATUS_OF_ERROR.items() if isinstance(error, kind))
            response = Response(sentence(str(error)), status, media_type="text/plain")
        response.headers.setdefault("cache-control", "no-store")
        return response


def _add_page(page: Page, sessions: Sessions, screen_of: Callable[[Visitor], Screen]) -> None:
    @ui.page(page.path, title=f"{page.title} · kitter")
    async def show(request: Request) -> None:
        screen = screen_of(request.state.visitor)
        ui.colors(primary="#1f5fbf", negative="#c62828", positive="#1b7f4b")
        ui.on_exception(show_problem)
        sheet = draw_frame(screen, page.path) if page.framed else ui.context.client.content
        await ui.context.client.connected(timeout=60)  # So that the frame is there while the services answer.
        if ui.context.client.is_deleted:
            return
        beat_while(lambda: sessions.visitor(request.cookies) == screen.visitor)
        with sheet:
            try:
                with stream_errors("cell's"):
                    await page.draw(screen)
            except KitterError as error:
                notice(sentence(str(error)), "bad")
                button("Try again", ui.navigate.reload).classes("self-start")
