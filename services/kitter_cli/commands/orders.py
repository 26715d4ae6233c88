"""`kitter orders`: the queue of work. It also brings in `kitter unit`."""

from pathlib import Path
from typing import Annotated

import typer

from kitter_cli.commands import unit
from kitter_cli.output import JsonOption, print_json, print_result, tell

orders = typer.Typer(help="Queue, list and cancel work orders.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(orders, name="orders")
app.add_typer(unit.app, name="unit")


@orders.command()
def add(file: Annotated[Path, typer.Argument(metavar="ORDERS.csv")], as_json: JsonOption = False) -> None:
    """Queue the orders of a table with the columns order, product, and quantity or serial."""
    from kitter.errors import BadInput, Refused
    from kitter.knowledge.order_files import read_orders
    from kitter.v1.orders_pb2 import AddOrdersRequest
    from kitter_cli.recipe_store import open_graph

    given = read_orders(file)
    with open_graph() as graph:
        try:
            added = graph.AddOrders(AddOrdersRequest(orders=given)).added
        except (BadInput, Refused) as error:
            raise BadInput(f"{file}: {error}") from error
    if as_json:
        print_json({"added": added, "unchanged": len(given) - added})
    else:
        print_result(f"{added:,} orders queued, {len(given) - added:,} there already")


@orders.command("list")
def list_orders(
    closed: Annotated[bool, typer.Option("--all", help="Also the complete and the cancelled ones.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the open orders as they will be built."""
    from kitter.v1.orders_pb2 import ListOrdersRequest
    from kitter_cli.output_messages import message_document
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        found = [order for page in graph.ListOrders(ListOrdersRequest(closed=closed)) for order in page.orders]
    if as_json:
        print_json({"orders": [message_document(order) for order in found]})
        return
    for order in found:
        title = order.id + f", for {order.cell}" * bool(order.cell) + ", cancelled" * order.cancelled
        lines = (f"{line.finished} of {line.quantity} {line.product} {line.serial}".strip() for line in order.lines)
        print_result("\n  ".join([title, *lines]))
    tell(f"{len(found):,} found")


@orders.command()
def cancel(order: str, as_json: JsonOption = False) -> None:
    """Take what is left of an order off the queue. A unit under way goes on."""
    from kitter.v1.orders_pb2 import CancelOrderRequest
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        graph.CancelOrder(CancelOrderRequest(id=order))
    print_json({"cancelled": order}) if as_json else print_result(f"{order} is off the queue")
