"""Search the finished units, with the figures of those that are found."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from google.protobuf import json_format
from nicegui import ui
from starlette.responses import Response

from kitter.client import AsyncClient
from kitter.errors import BadInput
from kitter.v1 import units_pb2 as pb
from kitter.v1.graph_pb2 import ListProductsRequest
from kitter_console.engineer.drawing.lists import on_change, search_box
from kitter_console.engineer.drawing.wording import counted, duration, when
from kitter_console.engineer.units.figures import draw_charts, draw_stats
from kitter_console.shell.files import download, download_link
from kitter_console.shell.pages import address, file, page
from kitter_console.shell.screen import Screen, keep
from kitter_console.shell.tables import ROWS, PagedTable, Row
from kitter_console.shell.widgets import columns, heading, panel

_TITLES = {"serial": "Serial", "product": "Product", "order": "Order", "started": "Started"}
_TITLES |= {"cycle": "Cycle", "waited": "Waited", "state": "State"}
_FATES = {
    pb.UNIT_FATE_UNSPECIFIED: "Any state",
    pb.UNIT_FATE_COMPLETE: "Complete",
    pb.UNIT_FATE_SCRAPPED: "Scrapped",
    pb.UNIT_FATE_REWORKED: "Reworked",
    pb.UNIT_FATE_TROUBLED: "With failures",
}
_LAST_HOURS = {0: "Any time", 8: "Last 8 hours", 24: "Last 24 hours", 7 * 24: "Last 7 days", 30 * 24: "Last 30 days"}


@page("/units", "Units")
async def units(screen: Screen) -> None:
    products = (await screen.client.graph.ListProducts(ListProductsRequest())).products
    await _UnitsPage(screen, list(products)).refresh()


@file("/units/units.csv")
async def _as_table(client: AsyncClient, query: Mapping[str, str]) -> Response:
    try:
        wanted = json_format.Parse(query.get("filter", "{}"), pb.UnitFilter())
    except json_format.ParseError as error:
        raise BadInput(f"not a filter of units: {error}") from error
    pieces = client.graph.ExportUnits(pb.ExportUnitsRequest(filter=wanted))
    return await download("units.csv", (piece.csv async for piece in pieces), "text/csv")


class _UnitsPage:
    def __init__(self, screen: Screen, products: list[str]) -> None:
        self._graph, self._order = screen.client.graph, screen.query("order")
        self._refreshes = 0
        with heading(f"Units of {self._order}" if self._order else "Units"):
            self._search = search_box("Serial or order", self.refresh).classes("w-52")
            self._product = self._choice("Product", {"": "Any product"} | {each: each for each in products})
            self._fate, self._hours = self._choice("State", _FATES), self._choice("Time", _LAST_HOURS)
            self._export = download_link("CSV", "")
        self._stats = ui.row().classes("no-wrap empty:hidden")
        with columns("1fr 290px"):
            with panel():
                self._counting = ui.label().classes("panel-title").props("role=status")
                self._list = PagedTable(
                    _TITLES,
                    self._fetch,
                    numbers=["cycle", "waited"],
                    nothing="No such units. Each one appears here when it is finished or scrapped.",
                    on_open=lambda row: ui.navigate.to(address("/units/unit", serial=row["serial"])),
                )
                self._list.table.props("dense").classes("roomy")
            self._charts = ui.element().classes("grid gap-4 grid-cols-1")

    async def refresh(self) -> None:
        self._wanted = wanted = pb.UnitFilter(text=self._search.value, product=self._product.value, order=self._order)
        wanted.fate = self._fate.value
        if self._hours.value:
            wanted.since.FromDatetime(datetime.now(UTC) - timedelta(hours=self._hours.value))
        self._export.props["href"] = address("/units/units.csv", filter=json_format.MessageToJson(wanted, indent=None))
        self._refreshes += 1
        await self._list.restart()
        keep(self._sum_up(self._refreshes))

    def _choice(
        self, label: str, options: Mapping[str, str] | Mapping[int, str] | Mapping[pb.UnitFate.ValueType, str]
    ) -> ui.select:
        made = ui.select(dict(options.items()), value=next(iter(options)), on_change=on_change(self.refresh))
        return made.props(f"aria-label={label}").classes("w-36")

    async def _fetch(self, offset: int) -> tuple[list[Row], int]:
        request = pb.GetUnitPageRequest(filter=self._wanted, offset=offset, count=ROWS)
        found = await self._graph.GetUnitPage(request, timeout=60)
        self._is_partial = found.partial
        self._counting.text = counted(found.total, "unit") + " so far; reading older ones…" * found.partial
        return [_row(unit) for unit in found.units], found.total

    async def _sum_up(self, refresh: int) -> None:
        while self._is_partial and refresh == self._refreshes:
            await self._list.reload()
        if refresh != self._refreshes:
            return
        figures = await self._graph.GetUnitFigures(pb.GetUnitFiguresRequest(filter=self._wanted), timeout=60)
        if refresh == self._refreshes:
            with self._stats.clear():
                draw_stats(figures)
            with self._charts.clear():
                draw_charts(figures)


def _row(unit: pb.UnitSummary) -> Row:
    state = "✕ Scrapped" if unit.scrapped else "Reworked" if unit.reworks else "Complete"
    row = {"serial": unit.serial, "product": f"{unit.product} v{unit.recipe_version}", "order": unit.order}
    if unit.HasField("started_at"):
        row.update(started=when(unit.started_at, with_zone=False))
        row.update(cycle=duration(unit.cycle_s), waited=duration(unit.waiting_s))
    return row | {"state": state + f", {counted(unit.failures, 'failure')}" * bool(unit.failures)}
