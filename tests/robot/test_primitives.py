"""Each primitive on MuJoCo's physics, with errors of sight, calibration and friction, judged by the physical state."""

from math import pi

import pytest

from kitter.robot.faults import MoveFailed
from kitter.robot.planning import Planner
from kitter.robot.rehearsal import rehearse
from kitter.simulation.physics import Body
from kitter.simulation.seat import Seat
from kitter.simulation.test_bench import try_task
from kitter.v1 import moves_pb2 as moves
from kitter.v1.transfer_pb2 import CONDITION_HELD, CONDITION_SEATED
from support.robot_rig import BIN, SIZE_M, action, cell_for, delivery, taking, task_of

CELL = cell_for()
SHAFT = Body(SIZE_M, 0.1)
LETTING_GO = [action("release", "target", opening_m=0.038), action("lift", "target", height_m=0.1)]


def seating(*between, height_m=0.002, force_n=40):
    return [*taking(), action("insert", "target", height_m=height_m, force_n=force_n), *between, *LETTING_GO]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("body", [SHAFT, Body((0.056, 0.056, 0.03), 0.34, round=True)], ids=["shaft", "cup"])
def test_a_part_at_a_random_pose_among_others_is_delivered(body, seed):
    trial = try_task(CELL, delivery(body.size_m), body, seed, parts=3)
    assert (trial.ended.outcome, trial.ended.grasp_tries, trial.in_target) == (moves.OUTCOME_DELIVERED, 1, True)
    assert trial.peak_grip_n == pytest.approx(40, abs=6)


def test_a_part_too_heavy_for_its_grip_is_reported_dropped():
    trial = try_task(CELL, delivery(force_n=20), Body(SIZE_M, 8.0))
    assert (trial.ended.fault, trial.in_target) == (moves.FAULT_PART_DROPPED, False)


def test_an_insertion_finds_its_seat():
    assert all(try_task(CELL, task_of(*seating()), SHAFT, seed, Seat()).seated for seed in range(3))


def test_an_insertion_that_jams_stops_on_its_force_and_takes_the_part_back():
    trial = try_task(CELL, task_of(*seating(force_n=30)), SHAFT, seat=Seat(play_m=-0.002))
    assert (trial.ended.fault, trial.in_target) == (moves.FAULT_FORCE_LIMIT, False)
    assert 30 <= trial.peak_push_n < 45


@pytest.mark.parametrize(("force_n", "seated"), [(10, False), (40, True)])
def test_a_press_seats_a_part_only_if_it_is_firm_enough(force_n, seated):
    press = action("press", "target", height_m=0.01, force_n=force_n)
    actions = [*seating(height_m=0.0055), press, LETTING_GO[1]]
    task = task_of(*actions, final=[CONDITION_SEATED], seated_height_m=SIZE_M[2] - force_n / 30_000)
    trial = try_task(CELL, task, SHAFT, seat=Seat(fit_n=25))
    assert (trial.in_target, trial.seated) == (True, seated)
    assert trial.ended.fault == (moves.FAULT_UNSPECIFIED if seated else moves.FAULT_STATE_NOT_MET)
    assert force_n <= trial.peak_push_n < force_n + 12


def test_a_push_slides_a_part_out_of_its_slot_unless_a_seat_stops_it():
    behind = action("move", "target", offset_m=[-0.055, 0, 0])
    down = action("surround", "target", height_m=0.01)
    push = action("push", "target", offset_m=[0.09, 0, 0], force_n=15)
    task = task_of(*seating(), behind, down, push, LETTING_GO[1])
    free, stopped = (try_task(CELL, task, SHAFT, seat=seat) for seat in (None, Seat()))
    assert not free.ended.fault
    assert not free.in_target
    assert stopped.seconds < free.seconds - 4
    assert 15 <= stopped.ended.peak_force_n < 30


def test_a_pull_stops_on_its_force():
    def pulled(*offset_m):
        pull = action("pull", "target", offset_m=offset_m, force_n=20)
        return try_task(CELL, task_of(*seating(pull)), SHAFT, seat=Seat()).ended.fault

    assert pulled(0, 0, 0.001) == moves.FAULT_UNSPECIFIED
    assert pulled(0, 0.02, 0) == moves.FAULT_FORCE_LIMIT


@pytest.mark.parametrize(("cycles", "fits"), [(0, False), (1, True)])
def test_a_part_that_is_turned_across_its_seat_fits_only_once_it_is_turned_back(cycles, fits):
    turn = action("rotate", "target", angle_rad=pi / 2, cycles=cycles)
    assert try_task(CELL, task_of(*taking(), turn, *seating()[5:]), SHAFT, seat=Seat()).seated == fits


def test_a_surround_goes_round_as_often_as_it_is_told():
    def seconds(cycles):
        stir = action("surround", "target", height_m=0.05, radius_m=0.02, cycles=cycles)
        trial = try_task(CELL, task_of(*taking(), stir, *delivery().actions[5:]), SHAFT)
        assert trial.in_target
        return trial.seconds

    none, one, two = map(seconds, range(3))
    assert two - one == pytest.approx(one - none, rel=0.3)
    assert two - one > 1


def test_a_task_whose_initial_state_does_not_hold_is_refused():
    ended = try_task(CELL, delivery(initial=[CONDITION_HELD]), SHAFT).ended
    assert (ended.outcome, ended.fault) == (moves.OUTCOME_REFUSED, moves.FAULT_STATE_NOT_MET)


def test_a_rehearsal_gives_the_time_or_the_action_that_would_collide():
    planner = Planner(CELL)
    assert 2 < rehearse(planner, delivery(), BIN, "slot-1") < 6
    shove = action("push", "target", offset_m=[0.12, 0, 0], force_n=20)
    with pytest.raises(MoveFailed, match=r"Action 7, at slot-2: .*operator's zone"):
        rehearse(planner, task_of(*seating(shove)), BIN, "slot-2")
