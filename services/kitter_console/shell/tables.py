"""Tables, of which the browser is sent one page at a time."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from nicegui import ui

from kitter_console.shell.widgets import button

ROWS = 10

Row = dict[str, Any]
Fetch = Callable[[int], Awaitable[tuple[Sequence[Row], int]]]
"""Takes how many rows to pass over. Gives the next `ROWS`, and how many there are in all."""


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
    def __init__(self, titles: Mapping[str, str], fetch: Fetch, **options: Any) -> None:
        """`options` are `table`'s. Await `reload` to fill it."""
        self._fetch = fetch
        self._page = self._asked = 0
        self.table = table(titles, **options)
        with ui.row().classes("w-full items-center justify-end gap-1") as self._turning:
            self._number = ui.label().classes("quiet mr-2")
            self._back = button("Previous", lambda: self._show(max(self._page - 1, 0)), kind="quiet")
            self._on = button("Next", lambda: self._show(self._page + 1), kind="quiet")

    async def reload(self) -> None:
        await self._show(self._page)

    async def restart(self) -> None:
        await self._show(0)

    async def _show(self, page: int) -> None:
        self._asked = asked = self._asked + 1
        rows, total = await self._fetch(page * ROWS)
        if asked != self._asked:  # A later question is on its way.
            return
        self._page, has_more = page, (page + 1) * ROWS < total
        self.table.rows = _numbered(rows)
        self._number.text = f"Page {page + 1}"
        self._back.enabled, self._on.enabled = page > 0, has_more
        self._turning.visible = page > 0 or has_more


def _numbered(rows: Sequence[Row]) -> list[Row]:
    return [row | {"_row": number} for number, row in enumerate(rows)]
