"""The login form, which is plain HTML because a stranger gets none of the console's scripts."""

import asyncio
import time
from collections import deque
from pathlib import Path
from typing import Annotated

import structlog
from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Template

from kitter.access.people import check_password
from kitter_console.door.sessions import Sessions

TRIES_A_MINUTE = 10
"""Wrong passwords from one address."""

logger = structlog.get_logger()


def login_routes(sessions: Sessions, cell_id: str) -> APIRouter:
    routes, hashing = APIRouter(), asyncio.Lock()  # One hash at a time bounds the memory that strangers can take.
    template = Template(Path(__file__).with_name("login.html").read_text(), autoescape=True)
    wrong: deque[tuple[float, str]] = deque()

    def form(status: int = 200, problem: str = "", name: str = "") -> Response:
        page = template.render(cell=cell_id, problem=problem, name=name, deployed=sessions.deployed)
        return HTMLResponse(page, status)

    @routes.get("/login")
    async def ask() -> Response:
        return form()

    @routes.post("/login")
    async def log_in(
        request: Request, name: Annotated[str, Form()] = "", password: Annotated[str, Form()] = ""
    ) -> Response:
        name, peer = name.strip().lower(), request.client.host if request.client else ""
        async with hashing:
            while wrong and wrong[0][0] < time.monotonic() - 60:
                wrong.popleft()
            if sum(address == peer for _, address in wrong) >= TRIES_A_MINUTE:
                return form(429, "Too many wrong tries. Wait a minute.", name)
            login = await asyncio.to_thread(check_password, sessions.home, name, password)
            if login is None:
                wrong.append((time.monotonic(), peer))
                logger.warning("login refused", peer=peer)
                return form(401, "That name and password do not match.", name)
        welcome = RedirectResponse("/", 303)
        sessions.log_in(welcome, name, login)
        return welcome

    @routes.post("/logout")
    async def log_out() -> Response:
        farewell = RedirectResponse("/login", 303)
        sessions.log_out(farewell)
        return farewell

    return routes
