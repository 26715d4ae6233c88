"""The scorer catches each way in which a cell can be wrong."""

import pytest

from kitter.example import gearbox
from kitter.runtime.clock import Clock
from kitter.simulation import fixture
from kitter.simulation.scenario import Scenario
from kitter.simulation.scorer import STAGES, Handover, Scorer, Tally
from kitter.simulation.world import Placement
from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2
from kitter.v1.recipe_pb2 import PartCount, Step
from kitter.v1.state_pb2 import STEP_STATUS_ALLOWED, STEP_STATUS_DONE, Progress, StepProgress

RIGHT = Placement("cover", "slot-1", alone=True)
ALLOWED = [step for step in gearbox().steps if step.id == "fit-cover"]


@pytest.fixture
def scorer():
    return Scorer(Scenario(recipes=[gearbox()], units=1), ["slot-1", "slot-2"], Clock(), Tally())


def move(scorer, *placements, starts=1, outcome=moves_pb2.OUTCOME_DELIVERED, target="slot-1"):
    scorer.logged(events.Event(id="r", part_requested=events.PartRequested(part="cover", target=target)))
    for _ in range(starts):
        scorer.logged(events.Event(move_started=moves_pb2.MoveStarted(request_id="r")))
    for placement in placements:
        scorer.placed(placement)
    scorer.logged(events.Event(move_ended=moves_pb2.MoveEnded(request_id="r", outcome=outcome)))
    score = scorer.score()
    return score.deliveries, score.wrong_deliveries, score.repeated_deliveries


@pytest.mark.parametrize(
    ("placements", "options", "counted"),
    [
        ([RIGHT], {}, (1, 0, 0)),
        ([RIGHT._replace(part="gasket")], {}, (1, 1, 0)),
        ([RIGHT._replace(place="slot-2")], {}, (1, 1, 0)),
        ([RIGHT._replace(alone=False)], {}, (1, 1, 0)),
        ([RIGHT._replace(place=None)], {}, (0, 1, 0)),
        ([], {}, (0, 1, 0)),
        ([], {"outcome": moves_pb2.OUTCOME_FAILED}, (0, 0, 0)),
        ([RIGHT], {"starts": 0, "outcome": moves_pb2.OUTCOME_REFUSED}, (1, 1, 0)),
        ([RIGHT], {"starts": 2}, (1, 0, 1)),
        ([RIGHT, RIGHT], {}, (2, 0, 1)),
        ([RIGHT._replace(place="bin-cover")], {"target": "bin-cover"}, (0, 0, 0)),
    ],
)
def test_deliveries_are_judged_by_what_the_slot_got(scorer, placements, options, counted):
    assert move(scorer, *placements, **options) == counted


def test_a_delivery_after_its_request_has_ended_is_not_asked_for(scorer):
    move(scorer, outcome=moves_pb2.OUTCOME_UNKNOWN)
    scorer.placed(RIGHT)
    assert scorer.score().wrong_deliveries == 1


def entry(part, origin=events.ORIGIN_RECIPE, status=STEP_STATUS_ALLOWED):
    parts = [PartCount(part=part, count=1)] if part else []
    suggested = events.Prediction(suggestion=parts[0]) if origin == events.ORIGIN_PREDICTED else None
    step = Step(parts_unknown=origin != events.ORIGIN_RECIPE)
    return StepProgress(step=step, status=status, parts=parts, origin=origin, prediction=suggested)


@pytest.mark.parametrize(
    ("steps", "trouble", "stages_passed", "abstained"),
    [
        ([entry("gasket", status=STEP_STATUS_DONE), entry("housing"), entry("cover")], "", 4, 0),
        ([entry("cover", events.ORIGIN_PREDICTED)], "", 4, 0),
        ([entry("cover")], "touched", 0, 0),
        ([entry("nut", events.ORIGIN_PREDICTED), entry("cover")], "", 1, 0),
        ([entry("", events.ORIGIN_UNSPECIFIED), entry("cover")], "", 1, 1),
        ([entry("cover", events.ORIGIN_OPERATOR)], "", 1, 1),
        ([entry("cover")], "dropped", 2, 0),
        ([entry("cover")], "abandoned", 3, 0),
    ],
)
def test_a_subtask_stops_at_the_first_stage_that_it_fails(scorer, steps, trouble, stages_passed, abstained):
    with scorer.subtask(Handover(Progress(steps=steps), trouble != "touched"), gearbox(), ALLOWED) as subtask:
        if trouble == "dropped":
            move(scorer, outcome=moves_pb2.OUTCOME_FAILED)
        subtask.arrived, subtask.done = True, trouble != "abandoned"
    score = scorer.score()
    counted = [(getattr(score, stage).trials, getattr(score, stage).passed) for stage in STAGES]
    assert counted == [(index <= stages_passed, index < stages_passed) for index in range(4)]
    assert score.abstained == abstained


@pytest.mark.parametrize(("missing", "scrap_reason", "units"), [(0, "", 1), (1, "", 0), (0, "dented", 0)])
async def test_a_unit_counts_if_it_is_whole_and_the_cell_finished_it(scorer, missing, scrap_reason, units):
    installed = [item for items in fixture.seats(gearbox()).values() for item in items][missing:]
    scorer.logged(events.Event(unit_finished=events.UnitFinished(serial="1", scrap_reason=scrap_reason)))
    await scorer.end_unit("1", gearbox(), installed)
    assert (scorer.score().units_completed, scorer.finished) == (units, bool(units))
