"""Read work orders from a table."""

import re
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.given import MAX_ORDERS_MB, given_folder, write_given
from kitter.files.tables import Row, read_table
from kitter.knowledge.orders import MAX_QUANTITY
from kitter.v1.orders_pb2 import WorkOrder


def read_given_orders(name: str, content: bytes) -> list[WorkOrder]:
    if len(content) > MAX_ORDERS_MB * 1_000_000:
        raise BadInput(f"{name}: larger than the limit of {MAX_ORDERS_MB} MB")
    with given_folder() as folder:
        return read_orders(write_given(folder, name, content))


def read_orders(path: Path) -> list[WorkOrder]:
    """In the order of their first rows. An order's rows are its lines, which are built in turn."""
    orders: dict[str, WorkOrder] = {}
    for row in read_table(path, ("order", "product")):
        order = orders.setdefault(row.required("order"), WorkOrder(id=row["order"], cell=row["cell"]))
        if row["cell"] != order.cell:
            raise BadInput(f"{row.place}: the order {order.id!r} began as one for the cell {order.cell!r}")
        order.lines.add(product=row.required("product"), quantity=_quantity(row), serial=row["serial"])
    if not orders:
        raise BadInput(f"{path}: has no rows under its header")
    return list(orders.values())


def _quantity(row: Row) -> int:
    """`1.000` and `1,000` are one in some countries and a thousand in others, so neither is taken."""
    whole = re.fullmatch(r"([0-9]{1,9})(?:[.,]00?)?", row["quantity"] or "1" * bool(row["serial"]))
    most = 1 if row["serial"] else MAX_QUANTITY
    if not whole or not 0 < int(whole[1]) <= most:
        expected = (
            "1, since the row has a serial" if row["serial"] else f"a whole number from 1 to {most}, in plain digits"
        )
        raise BadInput(f"{row.place}: 'quantity' must be {expected}, not {row['quantity']!r}")
    return int(whole[1])
