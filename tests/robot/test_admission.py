"""Requests that are refused for what they say."""

from math import nan

import pytest

from kitter.robot.admission import Errand, admit
from kitter.robot.faults import MoveFailed
from kitter.robot.requests import Journey, Request
from kitter.v1.moves_pb2 import FAULT_BAD_REQUEST
from kitter.v1.transfer_pb2 import PRIMITIVE_PRESS, PRIMITIVE_PUSH
from support.robot_rig import BIN, PART, cell_for, delivery

CELL = cell_for()


def test_a_request_expires():
    Request("id", "now", 10.0, 5.0, Journey()).check("now", 14.9)
    for life_s in (5.0, nan):
        with pytest.raises(MoveFailed, match="not started within"):
            Request("id", "now", 10.0, life_s, Journey()).check("now", 15.0)


def test_a_delivery_is_two_visits():
    visits = admit(Errand(PART, BIN, "slot-1", delivery()), CELL, {})
    assert [(visit.site.name, visit.first_number) for visit in visits] == [(BIN, 1), ("slot-1", 5)]


@pytest.mark.parametrize(
    ("target", "cause"),
    [("slot1", "did you mean 'slot-1'"), (BIN, "source is its target"), ("bin-gasket", "is for 'gasket'")],
)
def test_a_wrong_target_is_refused(target, cause):
    with pytest.raises(MoveFailed, match=cause):
        admit(Errand(PART, BIN, target, delivery()), CELL, {})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda t: t.workpiece.size_m.pop(), "a length, a width and a height"),
        (lambda t: setattr(t.workpiece, "mass_kg", 3), "payload_kg is 2.5"),
        (lambda t: t.ClearField("actions"), "from 1 to 100 actions"),
        (lambda t: t.actions.pop(4), "action 5 must be a move"),
        (lambda t: t.actions.pop(2), "action 5 needs the object to have been grasped"),
        (lambda t: t.actions.pop(1), "action 2 must follow a surround"),
        (lambda t: t.actions.pop(6), "must let go of its object"),
        (lambda t: t.actions.pop(5), "must let go as high"),
        (lambda t: setattr(t.actions[0], "primitive", 99), "action 1 needs a primitive"),
        (lambda t: setattr(t.actions[0], "speed_share", 1.5), "action 1 needs a share"),
        (lambda t: t.actions[0].offset_m.extend([nan, 0, 0]), "action 1 needs an offset of three"),
        (lambda t: setattr(t.actions[1], "height_m", -0.01), "action 2 needs a height"),
        (lambda t: setattr(t.actions[1], "opening_m", 0.02), "action 2 must open wider"),
        (lambda t: setattr(t.actions[1], "cycles", 10**6), "50 cycles at most"),
        (lambda t: setattr(t.actions[2], "force_n", nan), "action 3 needs a force"),
        (lambda t: setattr(t.actions[3], "primitive", PRIMITIVE_PUSH), "action 4 needs an offset"),
        (lambda t: setattr(t.actions[5], "height_m", 0.0), "must let go as high"),
        (lambda t: setattr(t.actions[5], "force_n", 101), "max_force_n, 100"),
        (lambda t: setattr(t.actions[5], "primitive", PRIMITIVE_PRESS), "action 6 needs a force"),
    ],
)
def test_a_spoiled_task_is_refused_with_the_cause(spoil, cause):
    task = delivery()
    spoil(task)
    with pytest.raises(MoveFailed, match=cause) as refusal:
        admit(Errand(PART, BIN, "slot-1", task), CELL, {})
    assert refusal.value.fault == FAULT_BAD_REQUEST
