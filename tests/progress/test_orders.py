"""Work orders, rework and erasure, through the commands and the real services."""

import asyncio

import pytest

from kitter.errors import BadInput, Refused
from kitter.example import all_parts
from kitter.knowledge.order_files import read_orders
from kitter.recipes.model import Limit, Recipe, Step
from kitter.recipes.wire import to_message
from kitter.v1.events_pb2 import Measured, OperatorActed
from kitter.v1.graph_pb2 import ReleaseRecipeRequest
from kitter.v1.state_pb2 import ActRequest, ReportValueRequest, StartUnitRequest, WatchUnitsRequest
from support.commands import kitter, kitter_json
from support.services import running, show

ORDERS = "order,product,quantity,serial\nA,left,1,007\nA,right,2,\nB,left,1,\n"
GAP = {"gap": Limit(min=-0.2, max=0.2, unit="mm", count=2)}


def product(name, part):
    steps = (
        Step(id="fit", text="Fit", parts={part: 1}),
        Step(id="check", text="Check", after=["fit"], parts={}, limits=GAP),
    )
    return Recipe(product=name, parts={part: all_parts()[part]}, steps=steps)


def command(*arguments, code=0):
    return asyncio.to_thread(kitter_json, *arguments, code=code)


async def test_orders_are_built_in_turn_with_scrap_rework_and_a_stream_of_units(own_home, tmp_path):
    (tmp_path / "orders.csv").write_text(ORDERS)
    async with running(own_home, "state", "graph", "transfer") as runtime:
        state = runtime.client.state
        for recipe in (product("left", "cover"), product("right", "gasket")):
            await runtime.client.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(recipe)))
        assert (await command("orders", "add", tmp_path / "orders.csv"))["added"] == 2
        await show(runtime)

        async def start(**fields):
            progress = (await state.StartUnit(StartUnitRequest(**fields), timeout=60)).progress
            return progress, (await runtime.log.last("unit_started")).unit_started

        async def act(serial, **action):
            await state.Act(ActRequest(acted=OperatorActed(serial=serial, **action)))

        async def report(name):
            return await state.ReportValue(ReportValueRequest(measured=Measured(quantity="gap", unit="mm", id=name)))

        first, started = await start(operator="Ada")
        assert (first.serial, first.product, first.order, started.following[0].part) == ("007", "left", "A", "gasket")
        await command("unit", "done", "fit")
        assert not (await command("unit", "measure", "gap", "-0.3", "mm", code=1))["within_limits"]
        await act("007", operator="Grace Hopper")
        assert [(await report(name)).step for name in "1122"] == [
            "check"
        ] * 4  # A call that is tried again counts once.

        second, started = await start(operator="Bo")
        assert (second.product, len(started.habits)) == ("right", 1)
        await act(second.serial, scrap="dropped")
        with pytest.raises(Refused, match="belongs to a left"):
            await start(serial="007", product="right")
        with pytest.raises(Refused, match="has no left left"):
            await start(order="A", product="left")

        assert (await command("unit", "start", "--serial", second.serial))["rework"] == 1
        for action in ({"done": "fit"}, {"skip": "check", "anyway": True}, {"finish": True}):
            await act(second.serial, **action)
        assert (await command("habits", "erase", "grace hopper"))["units"] == 1
        (order, _) = (await command("orders", "list"))["orders"]
        assert [line["finished"] for line in order["lines"]] == [1, 1]
        await command("orders", "cancel", "A")
        last, started = await start()
        assert (last.order, list(started.habits), list(started.following)) == ("B", [], [])

        stream = state.WatchUnits(WatchUnitsRequest(after_position=0))
        ended = [await stream.read() for _ in range(3)]
        stream.cancel()
        assert [(each.unit.rework, each.unit.scrap_reason) for each in ended] == [(0, ""), (0, "dropped"), (1, "")]
        assert len(ended[0].unit.steps[1].values) == 3
        resumed = await command("unit", "watch", "--after", ended[1].position, "--count", 1)
        assert (resumed["position"], resumed["skipped"]) == (ended[2].position, ["check"])
        assert b"Hopper" not in b"".join([event.SerializeToString() async for event in runtime.log.history()])
    record = kitter_json("graph", "unit", second.serial)
    assert (record["scrap_reason"], record["reworks"][0]["steps"][0]["step"]) == ("dropped", "fit")


def test_an_order_is_queued_once_and_a_serial_belongs_to_one_unit(tmp_path):
    def add(text, code=0):
        (tmp_path / "orders.csv").write_text(text)
        result = kitter("orders", "add", tmp_path / "orders.csv", code=code)
        return result.stdout + result.stderr

    assert "1 orders queued" in add("order,product,serial\nA,gearbox,007\n")
    assert "1 there already" in add("\ufeffWeek 3\n\nORDER;Product;Quantity;Serial\r\nA;gearbox;1,0;007\r\n")
    assert "already in 'A'" in add("order,product,serial\nC,gearbox,008\nB,gearbox,007\n", code=2)
    assert "did you mean 'gearbox'" in add("order,product,quantity\nB,gerbox,1\n", code=2)
    assert [order["id"] for order in kitter_json("orders", "list")["orders"]] == ["A"]


@pytest.mark.parametrize("row", ["A,gearbox,1.000,", "A,gearbox,0,", "A,gearbox,,", "A,gearbox,2,007"])
def test_a_doubtful_quantity_is_refused_with_its_line(tmp_path, row):
    (tmp_path / "orders.csv").write_text(f"order,product,quantity,serial\n{row}\n")
    with pytest.raises(BadInput, match="csv:2: 'quantity' must be"):
        read_orders(tmp_path / "orders.csv")
