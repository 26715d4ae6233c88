"""Declare pages and files. The site serves all that were declared."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from starlette.responses import Response

from kitter.client import AsyncClient
from kitter_console.shell.screen import Screen

Draw = Callable[[Screen], Awaitable[None]]
Serve = Callable[[AsyncClient, Mapping[str, str]], Awaitable[Response]]


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    draw: Draw
    framed: bool


PAGES: list[Page] = []
FILES: dict[str, Serve] = {}


def page(path: str, title: str, *, framed: bool = True) -> Callable[[Draw], Draw]:
    """A page, within the engineer's frame. The first part of its path is its section of the navigation."""

    def declare(draw: Draw) -> Draw:
        PAGES.append(Page(path, title, draw, framed))
        return draw

    return declare


def file(path: str) -> Callable[[Serve], Serve]:
    """A picture or a download, made from the address's parameters. It must change nothing in the cell."""

    def declare(serve: Serve) -> Serve:
        FILES[path] = serve
        return serve

    return declare


def address(path: str, **parameters: object) -> str:
    return f"{path}?{urlencode(parameters)}" if parameters else path
