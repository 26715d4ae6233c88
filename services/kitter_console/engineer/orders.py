"""The queue of work orders."""

from nicegui import ui

from kitter.errors import BadInput, Unavailable
from kitter.files.given import MAX_ORDERS_MB
from kitter.v1 import orders_pb2 as pb
from kitter.v1.graph_pb2 import ListProductsRequest
from kitter_console.engineer.drawing.fields import count_field, text_field
from kitter_console.engineer.drawing.lists import on_change, search_box
from kitter_console.engineer.drawing.wording import counted
from kitter_console.shell.dialogs import closing, confirm, dialog
from kitter_console.shell.files import upload
from kitter_console.shell.pages import address, page
from kitter_console.shell.screen import Screen, every, show_success
from kitter_console.shell.tables import ROWS, PagedTable, Row
from kitter_console.shell.widgets import button, columns, facts, heading, panel

_TITLES = {"id": "Order", "products": "Products", "built": "Built", "cell": "Cell", "state": "State"}
_LOOK_EVERY_S = 5.0
_QUEUED = "Queued"


@page("/orders", "Orders")
async def orders(screen: Screen) -> None:
    async def fetch(offset: int) -> tuple[list[Row], int]:
        request = pb.GetOrderPageRequest(text=search.value, closed=closed.value, offset=offset, count=ROWS)
        found = await screen.client.graph.GetOrderPage(request, timeout=60)
        counting.text = counted(found.total, "order")
        return [_row(order) for order in found.orders], found.total

    async def look() -> None:
        if not closed.value:
            try:
                await listed.reload()
            except Unavailable:
                counting.text = "The graph service is away, so this list is old"

    products = (await screen.client.graph.ListProducts(ListProductsRequest())).products
    with heading("Orders", "Built from the top, in the order in which they were added."):
        pass
    with columns("1fr 320px"):
        with panel():
            with ui.row().classes("items-center no-wrap"):
                search = search_box("Search orders", lambda: listed.restart()).classes("grow")
                counting = ui.label().classes("quiet")
                closed = ui.toggle({False: "Open", True: "Closed"}, value=False).props("no-caps unelevated")
                closed.on_value_change(on_change(lambda: listed.restart()))
            listed: PagedTable = PagedTable(
                _TITLES,
                fetch,
                numbers=["built"],
                nothing="No such orders. Add one on the right.",
                on_open=lambda row: _open(screen, row, listed),
            )
        with ui.element().classes("grid gap-4"):
            _draw_adding(screen, list(products), listed)
    every(_LOOK_EVERY_S, look)


def _draw_adding(screen: Screen, products: list[str], listed: PagedTable) -> None:
    async def add() -> None:
        if not product.value:
            raise BadInput("choose the product")
        line = pb.OrderLine(product=product.value, quantity=quantity(), serial=serial())
        request = pb.AddOrdersRequest(orders=[pb.WorkOrder(id=name(), lines=[line], cell=cell())])
        added = (await screen.client.graph.AddOrders(request, timeout=60)).added
        show_success(f"{name()} is queued" if added else f"{name()} was there already")
        await listed.reload()

    async def add_table(file_name: str, content: bytes) -> None:
        answer = await screen.client.graph.ImportOrders(
            pb.ImportOrdersRequest(name=file_name, content=content), timeout=120
        )
        show_success(f"{counted(answer.added, 'order')} queued, {answer.unchanged:,} there already")
        await listed.reload()

    with panel("Add an order"):
        name = text_field("Order number")
        product = ui.select(
            products, label="Product", value=products[0] if len(products) == 1 else None, with_input=True
        )
        quantity, serial = count_field("Quantity", 1), text_field("Serial, for a single unit")
        cell = text_field("Cell, if not any")
        button("Add", add, kind="primary", icon="add")
    with panel("Add many"):
        upload("A table of orders", (".csv", ".tsv", ".txt"), MAX_ORDERS_MB, add_table)
        ui.label("With the columns order, product, and quantity or serial. All are added, or none.").classes(
            "quiet small"
        )


def _row(order: pb.WorkOrder) -> Row:
    finished, quantity = sum(line.finished for line in order.lines), sum(line.quantity for line in order.lines)
    return {
        "id": order.id,
        "products": ", ".join(f"{line.quantity:,} x {line.product}" for line in order.lines),
        "built": f"{finished:,} of {quantity:,}",
        "cell": order.cell or "Any",
        "state": "Cancelled" if order.cancelled else "Complete" if finished >= quantity else _QUEUED,
    }


def _open(screen: Screen, row: Row, listed: PagedTable) -> None:
    async def cancel() -> None:
        await screen.client.graph.CancelOrder(pb.CancelOrderRequest(id=row["id"]))
        show_success(f"{row['id']} is off the queue")
        await listed.reload()

    with dialog(row["id"]) as asked:
        facts({title: row[key] for key, title in _TITLES.items() if key != "id"})
        ui.link("Its finished units", address("/units", order=row["id"])).classes("plain-link")
        with ui.row().classes("w-full justify-end"):
            button("Close", asked.close, kind="quiet")
            if row["state"] == _QUEUED:
                detail = "A unit under way goes on. The order's number cannot be used again."
                question = f"Cancel what is left of {row['id']}?"
                button(
                    "Cancel the order",
                    lambda: confirm(question, detail, "Yes, cancel it", closing(asked, cancel), "danger"),
                )
