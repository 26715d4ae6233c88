"""Between units: start the next one from a scanned code, an order or a product."""

from functools import partial

from nicegui import ui

from kitter.errors import NotFound
from kitter.v1.graph_pb2 import GetBriefingRequest
from kitter.v1.state_pb2 import StartUnitRequest
from kitter_console.operator.station import Station
from kitter_console.operator.touch import Choice, big, choose, typed
from kitter_console.shell.screen import redrawn
from kitter_console.shell.widgets import notice, on_enter

_AS_ORDERED = ""


class StartForm:
    """It stays on the page, so that nothing that was typed is lost to a redraw."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._offered: object = None
        with ui.element("section").classes("panel start fits") as self._card:
            self._draw_ending = redrawn(ui.element(), self._ending, lambda: station.last_unit)
            ui.label("Start a unit").classes("instruction").props("role=heading aria-level=1")
            with ui.element().classes("typing"):
                self._code = typed("Scan or type an order or a serial").props("autofocus")
                on_enter(self._code, big("Go", self.start, kind="primary"))
            with ui.element().classes("typing"):
                self._product = ui.select([], label="Product", with_input=True).props(remove="dense").classes("typed")
                self._operator = typed("Operator's name or badge", station.operator)
            self._half_built = ui.checkbox("It is on the fixture, half built").props("size=lg")
            self._draw_orders = redrawn(ui.element().classes("choices"), self._orders, lambda: station.orders)

    def update(self) -> None:
        station = self._station
        if self._card.visible != (between_units := not station.progress.serial):
            self._card.visible = between_units
            self._code.value, self._half_built.value, self._operator.value = "", False, station.operator
            self._code.run_method("focus")
        if (offered := (station.products, bool(station.orders))) != self._offered:
            self._offered = offered
            choices = {name: name or "As ordered" for name in [_AS_ORDERED] * bool(station.orders) + station.products}
            keeps = self._product.value in choices and not station.orders
            self._product.set_options(choices, value=self._product.value if keeps else next(iter(choices), None))
        self._draw_ending()
        self._draw_orders()

    async def start(self) -> None:
        code, product = self._code.value.strip(), self._product.value or _AS_ORDERED
        self._code.run_method("select")  # So that the next scan replaces a code that is refused.
        if not code:
            return await self._start(product=product)
        graph, cell = self._station.client.graph, self._station.screen.cell_id
        try:
            await graph.GetBriefing(GetBriefingRequest(cell=cell, order=code))
        except NotFound:
            meant = await graph.GetBriefing(GetBriefingRequest(cell=cell, serial=code, product=product))
        else:
            return await self._start(order=code)
        start, product = partial(self._start, serial=code, product=product), meant.recipe.product
        if meant.rework:
            choose(f"{code} is a finished {product}", [Choice("Rework it", start)])
        elif meant.order and not meant.serial_is_ordered:  # It may be a mistyped order.
            offer = Choice(f"Give it to the next {product}", start, f"of the order {meant.order}")
            choose(f"{code} is no known order or serial", [offer])
        else:
            await start()
        return None

    async def _start(self, product: str = "", serial: str = "", order: str = "") -> None:
        self._station.operator = self._operator.value
        request = StartUnitRequest(
            product=product,
            serial=serial,
            order=order,
            operator=self._operator.value,
            half_built=self._half_built.value,
        )
        await self._station.client.state.StartUnit(request, timeout=60)

    def _ending(self) -> None:
        if unit := self._station.last_unit:
            ending = "scrapped" if unit.scrap_reason else "finished"
            notice(f"{unit.serial} is {ending}. Take it off the fixture.", "note" if unit.scrap_reason else "good")

    def _orders(self) -> None:
        for order in self._station.orders:
            left = (
                f"{line.quantity - line.finished} x {line.product}"
                for line in order.lines
                if line.finished < line.quantity
            )
            big(f"Order {order.id}", partial(self._start, order=order.id), caption=", ".join(left))
