"""Transferred and drafted tasks on the simulator's physics."""

from pathlib import Path

import pytest

from kitter.example import EXAMPLE_FOLDER, gearbox
from kitter.manuals.blocks import Paragraph, Place
from kitter.simulation.layout import simulated_cell
from kitter.simulation.physics import Body
from kitter.simulation.seat import Seat
from kitter.simulation.test_bench import try_task
from kitter.tasks.drafting import draft_of
from kitter.tasks.howto import read_howto
from kitter.tasks.templates import KnownObject, read_templates
from kitter.tasks.transfer import transfer
from kitter.v1 import moves_pb2 as moves

TEMPLATES = read_templates(EXAMPLE_FOLDER / "templates")
BUSH = KnownObject(name="bush", size_mm=(30, 30, 26), mass_g=110)
BODY = Body((0.03, 0.03, 0.026), 0.11, round=True)
CELL = simulated_cell([gearbox()], "127.0.0.2", 1)


@pytest.mark.parametrize(("skill", "seat"), [("deliver", None), ("seat", Seat()), ("press", Seat(25))])
def test_a_part_without_a_template_ends_where_it_should(skill, seat):
    trial = try_task(CELL, transfer(skill, BUSH.workpiece(), TEMPLATES), BODY, seat=seat)
    assert (trial.ended.outcome, trial.seated) == (moves.OUTCOME_DELIVERED, True)


def test_a_press_that_leaves_the_part_proud_fails_its_final_state():
    trial = try_task(CELL, transfer("press", BUSH.workpiece(), TEMPLATES), BODY, seat=Seat(90))
    assert (trial.ended.fault, trial.seated) == (moves.FAULT_STATE_NOT_MET, False)


@pytest.mark.parametrize(
    ("text", "seat"),
    [
        ("Seat the bush in the bore and press it home with 45 N.", Seat(25)),
        ("Pull the bush out, put it on the tray and turn it 30 degrees.", None),
        ("Put the bush on the tray. Slide it 15 mm along.", None),
        ("Take the bush and stir with it twice.", None),
    ],
)
def test_a_draft_from_text_runs(text, seat):
    drafting, _ = read_howto([Paragraph(text, Place(Path("howto.md"), "1"))], BUSH)
    trial = try_task(CELL, draft_of(BUSH, drafting.actions, {}, None, drafting.seated_mm).task("a"), BODY, seat=seat)
    assert (trial.ended.detail, trial.seated) == ("", True)
