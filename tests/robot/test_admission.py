"""Requests that are refused for what they say."""

from math import nan

import pytest

from kitter.example import EXAMPLE_FOLDER, all_parts, gearbox
from kitter.robot.admission import admit
from kitter.robot.faults import MoveFailed
from kitter.simulation.layout import simulated_cell
from kitter.tasks.templates import read_templates
from kitter.tasks.transfer import transfer
from kitter.v1.events_pb2 import Event, PartRequested
from kitter.v1.transfer_pb2 import Workpiece

CELL = simulated_cell([gearbox()], "127.0.0.2", 1)
TEMPLATES = read_templates(EXAMPLE_FOLDER / "templates")


def request_for(part):
    size_m = [length_mm / 1000 for length_mm in all_parts()[part].size_mm]
    task = transfer("deliver", Workpiece(name=part, size_m=size_m), TEMPLATES)
    return Event(part_requested=PartRequested(source="slot-1", target="slot-2", task=task, epoch="now", life_s=5))


def test_the_examples_tasks_are_admitted_until_they_expire():
    for part in all_parts().keys() - {"housing", "stud", "washer", "nut"}:
        admit(request_for(part), CELL, "now", 4.9)
        with pytest.raises(MoveFailed, match="within 5 s"):
            admit(request_for(part), CELL, "now", 5.0)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda r: setattr(r, "life_s", nan), "not started within"),
        (lambda r: setattr(r, "target", "slot1"), "did you mean 'slot-1'"),
        (lambda r: setattr(r, "target", "slot-1"), "source is its target"),
        (lambda r: setattr(r, "target", "bin-gasket"), "is for 'gasket'"),
        (lambda r: r.task.workpiece.size_m.pop(), "a length, a width and a height"),
        (lambda r: r.task.actions.pop(3), "its actions must be"),
        (lambda r: setattr(r.task.actions[0], "speed_share", 1.5), "action 1 needs a share"),
        (lambda r: setattr(r.task.actions[1], "height_m", -0.01), "action 2 needs a height"),
        (lambda r: setattr(r.task.actions[1], "opening_m", 0.05), "action 2 must open wider"),
        (lambda r: setattr(r.task.actions[2], "force_n", nan), "action 3 needs a force"),
        (lambda r: setattr(r.task.actions[5], "height_m", 0.0), "must let go as high"),
    ],
)
def test_a_spoiled_request_is_refused_with_the_cause(spoil, cause):
    event = request_for("cover")
    spoil(event.part_requested)
    with pytest.raises(MoveFailed, match=cause):
        admit(event, CELL, "now", 0.0)
