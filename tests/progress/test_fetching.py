import pytest

from kitter.errors import Refused
from kitter.progress.phrases import describe_withheld
from kitter.progress.view import expected_order
from kitter.v1 import events_pb2 as pb
from kitter.v1 import moves_pb2
from kitter.v1.experience_pb2 import TaskApproved
from kitter.v1.observations_pb2 import UNSEEN_FOREIGN, Observed, PlaceView
from kitter.v1.recipe_pb2 import PartCount
from kitter.v1.transfer_pb2 import STANDING_APPROVED, STANDING_PROVEN, STANDING_UNAPPROVED, Task
from support.paper_bench import PaperBench, recipe_of

FREE = recipe_of(*((name, {name: 1}, []) for name in "abcde"))
WITH_GAP = recipe_of(("a", {"a": 1}, []), ("gap", None, ["a"]), spare={"gear": 1, "seal": 1})
SUGGESTION = pb.Prediction(step="gap", suggestion=PartCount(part="gear", count=1), probability=0.9)


def test_the_tray_is_kept_full_and_each_request_has_its_reason():
    bench = PaperBench().start(FREE)
    assert list(bench.tray.values()) == ["a", "b", "c"]
    bench.take("a")
    bench.install(a=1)
    bench.take("b")
    reason = bench.events("part_requested")[-1].reason
    assert ([each.part for each in reason.seen], reason.current_step, reason.next_step) == (["a"], "a", "e")
    assert (reason.part, reason.origin) == ("e", pb.ORIGIN_RECIPE)


def test_reactive_fetching_waits_for_each_step():
    bench = PaperBench().start(FREE, reactive=True)
    bench.take("a")
    assert bench.tray == {}
    bench.install(a=1)
    assert list(bench.tray.values()) == ["b"]


def test_habits_rank_by_the_set_of_steps_done_and_not_by_the_last_alone():
    habits = [pb.PastBuild(steps=list(order)) for order in ("acdeb", "bceda", "bceda")]
    bench = PaperBench().start(FREE, habits=habits)
    for step in "ac":
        bench.say(done=step)
    assert expected_order(bench.state.unit)[0] == "d"  # After c alone, e is the commonest.


def test_an_operators_own_habit_outweighs_the_others():
    habits = [pb.PastBuild(operator=who, steps=list(order)) for who, order in (("x", "ab"), ("y", "ac"), ("me", "ed"))]
    bench = PaperBench().start(FREE, habits=habits, operator="me")
    assert bench.events("part_requested")[0].part == "e"


def test_asking_for_a_part_frees_the_slot_whose_part_is_needed_last():
    bench = PaperBench().start(FREE)
    bench.say(bring="e")
    back, forth = bench.events("part_requested")[-2:]
    assert (back.purpose, back.part, back.target) == (pb.PURPOSE_RETURN, "c", "bin-c")
    assert (forth.purpose, forth.part) == (pb.PURPOSE_NEEDED, "e")


def test_parts_that_the_next_product_does_not_use_go_back():
    bench = PaperBench().start(FREE)
    bench.say(scrap="dropped")
    bench.start(recipe_of(*((name, {name: 1}, []) for name in "xyzb")), serial="U2")
    assert sorted(bench.tray.values()) == ["b", "x", "y"]


def test_a_part_that_no_allowed_step_explains_stops_all_fetching_until_a_person_asks():
    recipe = recipe_of(("a", {"a": 1}, []), ("b", {"b": 1}, ["a"]), ("c", {"c": 1}, ["b"]), ("d", {"d": 2}, ["c"]))
    bench = PaperBench().start(recipe)
    bench.install(c=1)
    bench.take("a")
    (withheld,) = bench.events("withheld")
    assert (withheld.cause, list(withheld.surplus)) == (pb.WITHHOLD_CAUSE_CONTRADICTION, [PartCount(part="c", count=1)])
    assert len(bench.tray) == 2
    bench.say(bring="a")
    assert "a" in bench.tray.values()


def test_a_predicted_part_is_fetched_only_after_a_touch():
    bench = PaperBench().start(WITH_GAP, predictions=[SUGGESTION])
    assert bench.withheld == [(pb.WITHHOLD_CAUSE_UNCONFIRMED, "gap")]
    assert list(bench.tray.values()) == ["a"]
    bench.say(picks=pb.Picks(step="gap", parts=[SUGGESTION.suggestion]))
    reason = bench.events("part_requested")[-1].reason
    assert (reason.part, reason.origin, reason.prediction) == ("gear", pb.ORIGIN_CONFIRMED, SUGGESTION)


def test_a_correction_wins_but_cannot_take_more_than_the_bill_has_left():
    bench = PaperBench().start(WITH_GAP, predictions=[SUGGESTION])
    with pytest.raises(Refused, match="has 0 of 'a' left"):
        bench.say(picks=pb.Picks(step="gap", parts=[PartCount(part="a", count=1)]))
    bench.say(picks=pb.Picks(step="gap", parts=[PartCount(part="seal", count=1)]))
    reason = bench.events("part_requested")[-1].reason
    assert (reason.part, reason.origin) == ("seal", pb.ORIGIN_OPERATOR)


def test_with_no_suggestion_the_operator_is_asked():
    assert PaperBench().start(WITH_GAP).withheld == [(pb.WITHHOLD_CAUSE_PARTS_UNKNOWN, "gap")]


def test_an_empty_bin_blocks_nothing_else():
    bench = PaperBench()
    bench.bins = {"a": 0}
    bench.start(FREE)
    assert list(bench.tray.values()) == ["b", "c", "d"]
    assert bench.withheld == [(pb.WITHHOLD_CAUSE_BIN_EMPTY, "a")]


def test_after_three_failures_a_part_waits_for_a_person():
    bench = PaperBench(instant_robot=False).start(FREE)
    for _ in range(3):
        bench.end(moves_pb2.OUTCOME_FAILED, fault=moves_pb2.FAULT_GRASP_MISSED)
    assert [request.part for request in bench.events("part_requested")] == ["a", "a", "a", "b"]
    bench.say(bring="a")
    bench.deliver()
    assert bench.state.bench.request.part == "a"


def test_nothing_is_asked_of_a_held_robot_and_requests_carry_the_new_epoch():
    bench = PaperBench()
    bench.publish(robot_held=moves_pb2.RobotHeld(fault=moves_pb2.FAULT_STOPPED))
    bench.start(FREE)
    assert not bench.events("part_requested")
    bench.publish(robot_resumed=moves_pb2.RobotResumed(epoch="epoch-2"))
    assert {request.epoch for request in bench.events("part_requested")} == {"epoch-2"}


def test_a_part_taken_before_the_camera_saw_it_is_noticed_and_not_fetched_again():
    bench = PaperBench(instant_robot=False).start(recipe_of(("a", {"a": 1}, [])))
    bench.end(moves_pb2.OUTCOME_DELIVERED, released_at_s=bench.now_s)
    assert bench.state.bench.tray["slot-1"].part == "a"
    bench.now_s += 11
    bench.publish(ticked=pb.Ticked())
    assert (len(bench.state.bench.tray), bench.state.unit.hands.holding("a")) == (0, 1)
    assert len(bench.events("part_requested")) == 1


def test_a_flicker_in_a_slot_does_not_count_as_a_part_at_hand():
    bench = PaperBench(instant_robot=False).start(recipe_of(("a", {"a": 1}, [])))
    bench.deliver()
    bench.take("a")
    bench.tray["slot-1"] = "a"
    bench.look()
    assert not bench.state.unit.hands.holding("a")


def test_a_bin_whose_last_part_is_on_its_way_is_no_cause_to_withhold():
    bench = PaperBench(instant_robot=False)
    bench.bins["pin"] = 1
    bench.start(recipe_of(("fit", {"pin": 1}, [])))
    bench.bins["pin"] = 0
    bench.look()
    assert bench.state.bench.request.part == "pin"
    assert bench.events("withheld") == []


def test_the_steps_that_could_be_next_go_before_those_that_surely_come_later():
    recipe = recipe_of(("a", {"a": 1}, []), ("a2", {"a2": 1}, ["a"]), ("b", {"b": 1}, []), ("c", {"c": 1}, []))
    assert sorted(PaperBench().start(recipe).tray.values()) == ["a", "b", "c"]


def test_a_new_product_has_the_habits_of_similar_ones_until_it_has_its_own():
    similar = [pb.PastBuild(steps=list("dcb"), other_product=True, other_steps=1)] * 2
    assert PaperBench().start(FREE, habits=similar).events("part_requested")[0].part == "d"
    own = [pb.PastBuild(steps=list("bcdea"))] * 2
    assert PaperBench().start(FREE, habits=similar + own).events("part_requested")[0].part == "b"


def test_a_part_does_not_go_back_for_one_that_is_only_a_little_likelier():
    habits = [pb.PastBuild(steps=list(order)) for order in ("abcde", "bcdea", "cdeab", "deabc", "eabcd")]
    bench = PaperBench().start(FREE, habits=habits)
    while bench.tray:
        bench.take(part := max(bench.tray.values()))
        bench.install(**{part: 1})
    assert sorted(request.part for request in bench.events("part_requested")) == list("abcde")


def test_the_next_units_first_parts_come_once_this_one_needs_no_more():
    following = [pb.FirstPart(product="other", step=part, part=part) for part in "xya"]
    bench = PaperBench().start(FREE, following=following)
    for part in "abcd":
        bench.take(part)
        bench.install(**{part: 1})
    assert [request.part for request in bench.events("part_requested")] == list("abcdexy")
    request = bench.events("part_requested")[-1]
    assert (request.purpose, request.reason.next_product) == (pb.PURPOSE_NEXT_UNIT, "other")


def test_a_slot_that_cannot_be_used_blocks_no_other():
    bench = PaperBench(instant_robot=False).start(FREE)
    for _ in range(3):
        bench.end(moves_pb2.OUTCOME_REFUSED, fault=moves_pb2.FAULT_TARGET_OCCUPIED)
    assert (bench.state.bench.request.part, bench.state.bench.request.target) == ("a", "slot-2")


def test_a_bin_with_something_foreign_in_it_asks_a_person_and_blocks_nothing_else():
    bench = PaperBench()
    bench.publish(observed=Observed(places={"bin-a": PlaceView(unseen=UNSEEN_FOREIGN)}))
    bench.start(FREE)
    assert list(bench.tray.values()) == ["b", "c", "d"]
    assert [describe_withheld(each)[:34] for each in bench.events("withheld")] == ["bin-a: something that is no taught"]


def test_a_rejected_part_is_replaced_and_completes_no_step():
    bench = PaperBench().start(recipe_of(("a", {"a": 1}, [], "tray")))
    bench.say(reject="slot-1")
    bench.take("a")
    assert (bench.done, bench.tray) == ([], {"slot-2": "a"})


def test_a_transferred_task_waits_for_approval_and_is_slow_only_the_first_time():
    task = Task(id="deliver-e", standing=STANDING_UNAPPROVED)
    bench = PaperBench().start(recipe_of(("a", {"a": 1}, []), ("e", {"e": 2}, ["a"])), tasks={"e": task})
    assert (bench.withheld, list(bench.tray.values())) == ([(pb.WITHHOLD_CAUSE_UNAPPROVED, "e")], ["a"])
    bench.publish(task_approved=TaskApproved(task=task))
    assert [each.task.standing for each in bench.events("part_requested")[1:]] == [STANDING_APPROVED, STANDING_PROVEN]
