"""Orders, rework and erasure in either store."""

import pytest

from kitter.errors import Refused
from kitter.knowledge.units import keep_unit
from kitter.v1 import graph_pb2 as pb
from kitter.v1.events_pb2 import Event, StepCompleted, UnitFinished
from kitter.v1.orders_pb2 import AddOrdersRequest, ListOrdersRequest, OrderLine, WorkOrder


def test_an_orders_count_follows_scrap_and_rework_and_erased_habits_stay_erased(store, graph):
    def keep(position, serial, operator="ann", **fields):
        steps = [StepCompleted(step="place-housing", operator=operator)]
        unit = UnitFinished(serial=serial, order="A", product="gearbox", recipe_version=1, steps=steps, **fields)
        keep_unit(store, "cell", Event(position=position, unit_finished=unit))

    def finished():
        (page,) = graph.ListOrders(ListOrdersRequest(closed=True))
        return [line.finished for line in page.orders[0].lines]

    lines = [OrderLine(product="gearbox", quantity=1, serial="S1"), OrderLine(product="gearbox", quantity=1)]
    graph.AddOrders(AddOrdersRequest(orders=[WorkOrder(id="A", lines=lines, cell="cell")]))
    assert graph.GetBriefing(pb.GetBriefingRequest(cell="cell")).serial == "S1"
    with pytest.raises(Refused, match="no work order"):
        graph.GetBriefing(pb.GetBriefingRequest(cell="other"))

    keep(1, "S1", scrap_reason="dented")
    assert (finished(), graph.GetBriefing(pb.GetBriefingRequest(cell="cell")).serial) == ([0, 0], "")
    keep(2, "S2", operator="bob")
    keep(3, "S1", rework=1)
    keep(3, "S1", rework=1)
    assert (finished(), list(graph.ListOrders(ListOrdersRequest()))) == ([1, 1], [])
    with pytest.raises(Refused, match="another unit"):
        keep(4, "S1")
    keep(5, "S1", rework=2, scrap_reason="leaks")
    assert (sum(finished()), len(graph.GetUnit(pb.GetUnitRequest(serial="S1")).reworks)) == (1, 2)

    assert [graph.EraseHabits(pb.EraseHabitsRequest(operator="ann")).units for _ in "12"] == [1, 0]
    assert [build.operator for build in graph.GetBriefing(pb.GetBriefingRequest(product="gearbox")).habits] == ["bob"]
