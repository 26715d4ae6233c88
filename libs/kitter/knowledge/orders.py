"""Keep the queue of work orders, and count finished units against it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kitter.errors import BadInput, NotFound, Refused, unknown_name
from kitter.files.names import check_text
from kitter.knowledge.lists.paging import holds_words, page_of, words_of
from kitter.knowledge.releases import RECIPE
from kitter.knowledge.store import UNIT, Batch, Store
from kitter.v1.events_pb2 import UnitFinished
from kitter.v1.graph_pb2 import Record
from kitter.v1.orders_pb2 import GetOrderPageRequest, GetOrderPageResponse, OrderLine, WorkOrder

MAX_LINES = 10_000
"""In one call."""
MAX_QUANTITY = 1_000_000
_ORDER, _OPEN, _CLOSED = "order", "open", "closed"
_COUNTER = "counter"


class Due(NamedTuple):
    """A unit that the queue holds."""

    order: str
    product: str
    serial: str
    """Empty if any will do."""
    serial_is_ordered: bool = False


def queue(store: Store, *, closed: bool = False) -> list[WorkOrder]:
    records = store.newest_records(_ORDER, None if closed else _OPEN)
    return sorted(_parsed(records), key=lambda order: order.sequence)


def page(store: Store, request: GetOrderPageRequest) -> GetOrderPageResponse:
    found = queue(store) if not request.closed else _parsed(store.newest_records(_ORDER, _CLOSED))
    if words := words_of(request.text):
        found = [order for order in found if holds_words(_words_of(order), words)]
    return GetOrderPageResponse(orders=map(_by_product, page_of(found, request)), total=len(found))


def add(store: Store, orders: Sequence[WorkOrder]) -> int:
    """Returns how many are new."""
    if sum(len(order.lines) for order in orders) > MAX_LINES:
        raise BadInput(f"more than {MAX_LINES:,} lines of work orders at once")
    products, new = set(store.groups(RECIPE)), {}
    for order in map(_as_ordered, orders):
        _check(order, products)
        if order.id in new:
            raise BadInput(f"the order {order.id!r} is given twice")
        if (stored := _stored(store, order.id)) is None:
            new[order.id] = order
        elif stored.cancelled:
            raise Refused(f"the order {order.id!r} was cancelled; use a new id")
        elif _as_ordered(stored) != order:
            raise Refused(f"the order {order.id!r} is there already, with other lines; cancel it and use a new id")
    _check_serials(store, [*queue(store), *new.values()], new)
    counter = store.record(_COUNTER, _ORDER)
    count = int(counter.body) if counter else 0
    for sequence, order in enumerate(new.values(), count + 1):
        order.sequence = sequence
    counted = Record(kind=_COUNTER, key=_ORDER, group=_ORDER, body=b"%d" % (count + len(new)))
    if new:
        store.write(Batch(removed_records=[counter] if counter else [], records=[counted, *map(_record, new.values())]))
    return len(new)


def cancel(store: Store, order_id: str) -> None:
    if (order := _stored(store, order_id)) is None:
        raise NotFound(unknown_name("order", order_id, (each.id for each in queue(store))))
    if _is_open(order):
        order.cancelled = True
        store.write(Batch(removed_records=[_record(order)], records=[_record(order)]))


def next_units(store: Store, cell: str, product: str, serial: str, order_id: str) -> tuple[Due, Due | None]:
    """The unit that is meant by as much as was given, and the one that the queue has after it."""
    orders = [order for order in queue(store) if order.cell in ("", cell)]
    lines = [(order.id, line) for order in orders for line in order.lines if line.finished < line.quantity]
    listed = [index for index, (_, line) in enumerate(lines) if serial and line.serial == serial]
    if not listed and product and not (order_id and _stored(store, order_id)):
        return Due(order_id, product, serial), None  # Built outside the queue.
    fitting = (
        index
        for index in listed or range(len(lines))
        if order_id in ("", lines[index][0])
        and product in ("", lines[index][1].product)
        and (listed or not serial or not _serial_of(store, lines[index][1]))
    )
    if (index := next(fitting, None)) is None:
        if listed:
            name, line = lines[listed[0]]
            raise Refused(f"the serial {serial!r} belongs to a {line.product} of the order {name!r}")
        if order_id and not _stored(store, order_id):
            raise NotFound(unknown_name("order", order_id, (each.id for each in orders)))
        if order_id:
            wanted = f"{product or 'unit'}{f' that could have the serial {serial!r}' * bool(serial)}"
            raise Refused(f"the order {order_id!r} has no {wanted} left for this cell")
        raise Refused("no work order has such a unit left; name the product")
    name, line = lines[index]
    due = Due(name, line.product, serial or _serial_of(store, line), bool(listed))
    rest = lines[index + (line.quantity - line.finished == 1) :]
    return due, Due(rest[0][0], rest[0][1].product, "") if rest else None


def count_unit(store: Store, batch: Batch, unit: UnitFinished, *, was_complete: bool) -> None:
    """Add to `batch` what this record changes about its order. Rework can save a scrapped unit, or scrap a good one."""
    change = (not unit.scrap_reason) - was_complete
    if not change or not unit.order or (order := _stored(store, unit.order)) is None:
        return
    for line in _lines_for(store, order, unit):
        if 0 <= line.finished + change <= line.quantity:
            line.finished += change
            batch.removed_records.append(_record(order))
            batch.records.append(_record(order))
            return


def _parsed(records: Sequence[Record]) -> list[WorkOrder]:
    return [WorkOrder.FromString(record.body) for record in records]


def _words_of(order: WorkOrder) -> str:
    return " ".join([order.id, *(f"{line.product} {line.serial}" for line in order.lines)]).lower()


def _by_product(order: WorkOrder) -> WorkOrder:
    sums: dict[str, OrderLine] = {}
    for line in order.lines:
        total = sums.setdefault(line.product, OrderLine(product=line.product))
        total.quantity += line.quantity
        total.finished += line.finished
    return WorkOrder(
        id=order.id, lines=sums.values(), sequence=order.sequence, cancelled=order.cancelled, cell=order.cell
    )


def _lines_for(store: Store, order: WorkOrder, unit: UnitFinished) -> Iterator[OrderLine]:
    yield from (line for line in order.lines if line.serial == unit.serial)
    yield from (line for line in order.lines if line.product == unit.product and not _serial_of(store, line))


def _serial_of(store: Store, line: OrderLine) -> str:
    """The replacement of a scrapped unit needs another."""
    return "" if line.serial and store.record(UNIT, line.serial) else line.serial


def _as_ordered(order: WorkOrder) -> WorkOrder:
    lines = [
        OrderLine(product=each.product.strip(), quantity=each.quantity, serial=each.serial.strip())
        for each in order.lines
    ]
    return WorkOrder(id=order.id.strip(), lines=lines, cell=order.cell.strip())


def _check(order: WorkOrder, products: set[str]) -> None:
    check_text("order", order.id)
    if not order.id or not order.lines:
        raise BadInput("a work order needs an id and at least one line")
    for line in order.lines:
        check_text("serial", line.serial)
        if line.product not in products:
            raise NotFound(f"the order {order.id!r} has an {unknown_name('product', line.product, products)}")
        if not 0 < line.quantity <= (1 if line.serial else MAX_QUANTITY):
            raise BadInput(f"the order {order.id!r}: a quantity is 1 with a serial, else from 1 to {MAX_QUANTITY:,}")


def _check_serials(store: Store, orders: Sequence[WorkOrder], new: dict[str, WorkOrder]) -> None:
    owners: dict[str, str] = {}
    for order in orders:
        for serial in (line.serial for line in order.lines if line.serial):
            if serial in owners:
                raise Refused(f"the serial {serial!r} of the order {order.id!r} is already in {owners[serial]!r}")
            if order.id in new and store.record(UNIT, serial):
                raise Refused(f"the serial {serial!r} of the order {order.id!r} belongs to a finished unit")
            owners[serial] = order.id


def _stored(store: Store, order_id: str) -> WorkOrder | None:
    record = store.record(_ORDER, order_id)
    return WorkOrder.FromString(record.body) if record else None


def _is_open(order: WorkOrder) -> bool:
    return not order.cancelled and any(line.finished < line.quantity for line in order.lines)


def _record(order: WorkOrder) -> Record:
    return Record(
        kind=_ORDER, key=order.id, group=_OPEN if _is_open(order) else _CLOSED, body=order.SerializeToString()
    )
