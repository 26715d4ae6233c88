from kitter.recordings.replay import replay
from kitter.v1.events_pb2 import Refilled
from support.paper_bench import PaperBench, recipe_of

RECIPE = recipe_of(("base", {"base": 1}, []), ("pin", {"pin": 1}, ["base"]), by_operator=["base"])


def lots_of_a_unit(bench, serial="U1"):
    bench.start(RECIPE, serial=serial)
    bench.install(base=1)
    bench.take("pin")
    bench.install(pin=1)
    return [(each.part, each.lot) for step in bench.events("unit_finished")[-1].steps for each in step.lots]


def refill(bench, lot, only=False):
    bench.bins["pin"] = 4
    bench.look()
    bench.publish(refilled=Refilled(bin="bin-pin", lot=lot, only=only))


def test_a_bins_lot_goes_into_the_record_and_the_operators_own_part_has_none():
    bench = PaperBench()
    refill(bench, "007", only=True)
    assert lots_of_a_unit(bench) == [("base", ""), ("pin", "007")]
    assert replay(bench.log).differences == []


def test_lots_mix_until_the_bin_is_seen_empty():
    bench = PaperBench()
    refill(bench, "A")
    assert lots_of_a_unit(bench)[1:] == [("pin", ""), ("pin", "A")]
    bench.bins["pin"] = 0
    bench.look()
    refill(bench, "B")
    refill(bench, "C")
    assert lots_of_a_unit(bench, "U2")[1:] == [("pin", "B"), ("pin", "C")]


def test_a_refill_that_nobody_recorded_is_of_an_unknown_lot():
    bench = PaperBench()
    refill(bench, "A", only=True)
    for count in (0, 4):
        bench.bins["pin"] = count
        bench.look()
    assert lots_of_a_unit(bench)[1:] == [("pin", "")]


def test_a_part_in_the_tray_keeps_its_lot_through_a_refill_and_an_undo():
    bench = PaperBench()
    refill(bench, "A", only=True)
    bench.start(recipe_of(("pin", {"pin": 1}, []), ("check", {}, ["pin"])))
    refill(bench, "B", only=True)
    bench.take("pin")
    bench.say(done="pin")
    bench.say(undo="pin")
    bench.say(done="pin")
    assert [[each.lot for each in step.lots] for step in bench.events("step_completed")] == [["A"], ["A"]]


def test_a_part_that_did_not_come_through_the_tray_is_of_an_unknown_lot():
    bench = PaperBench()
    refill(bench, "A", only=True)
    bench.start(RECIPE).install(base=1)
    bench.install(pin=1)
    assert [each.lot for each in bench.events("step_completed")[-1].lots] == [""]
