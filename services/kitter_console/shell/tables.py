"""Tables, of which the browser is sent one page at a time."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from nicegui import ui

from kitter_console.shell.screen import refusals_shown
from kitter_console.shell.widgets import button

Row = dict[str, Any]
Fetch = Callable[[str, str], Awaitable[tuple[Sequence[Row], str]]]
"""Takes the search text and a page's token, empty for the first. Gives its rows, and the next page's token if any."""


def table(
    titles: Mapping[str, str],
    rows: Sequence[Row] = (),
    *,
    numbers: Sequence[str] = (),
    nothing: str = "Nothing here yet",
    on_open: Callable[[Row], object] | None = None,
) -> ui.table:
    """`titles` names the keys of a row that are shown. Those in `numbers` stand on the right."""
    shown = [
        {"name": key, "field": key, "label": title, "align": "right" if key in numbers else "left"}
        for key, title in titles.items()
    ]
    made = ui.table(columns=shown, rows=_numbered(rows), row_key="_row").props("flat wrap-cells").classes("w-full")
    made.props["no-data-label"] = nothing
    if on_open:
        made.on("rowClick", lambda event: on_open(event.args[1]), [[], None, None])
    return made


class PagedTable:
    def __init__(self, titles: Mapping[str, str], fetch: Fetch, *, search: str = "", **options: Any) -> None:
        """With `search`, a box of that name stands above. `options` are `table`'s. Await `reload` to fill it."""
        self._fetch = fetch
        self._tokens = [""]
        self._next = self._text = ""
        self._asked = 0
        if search:
            box = ui.input(search, on_change=lambda event: self._search(event.value or ""))
            box.props("clearable debounce=200").classes("w-96")
        self.table = table(titles, **options)
        with ui.row().classes("w-full items-center justify-end gap-1") as self._turning:
            self._number = ui.label().classes("quiet mr-2")
            self._back = button("Previous", lambda: self._show(self._tokens[:-1]), kind="quiet")
            self._on = button("Next", lambda: self._show([*self._tokens, self._next]), kind="quiet")

    async def reload(self) -> None:
        await self._show(self._tokens)

    async def restart(self) -> None:
        await self._show([""])

    async def _search(self, text: str) -> None:
        self._text = text.strip()
        with refusals_shown():
            await self.restart()

    async def _show(self, tokens: list[str]) -> None:
        self._asked = asked = self._asked + 1
        rows, following = await self._fetch(self._text, tokens[-1])
        if asked != self._asked:  # A later question is on its way.
            return
        self._tokens, self._next = tokens, following
        self.table.rows = _numbered(rows)
        self._number.text = f"Page {len(tokens)}"
        self._back.enabled, self._on.enabled = len(tokens) > 1, bool(following)
        self._turning.visible = len(tokens) > 1 or bool(following)


def _numbered(rows: Sequence[Row]) -> list[Row]:
    return [row | {"_row": number} for number, row in enumerate(rows)]
