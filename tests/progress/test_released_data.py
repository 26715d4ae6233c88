"""What earlier releases wrote. That of 0.1.0 has a finished unit, a scrapped one, and one under way."""

import shutil
from collections import Counter
from pathlib import Path

from kitter.home import Home
from kitter.progress import State, apply
from kitter.recordings.file import read_recording
from kitter.v1.events_pb2 import OperatorActed
from kitter.v1.graph_pb2 import GetUnitRequest
from kitter.v1.state_pb2 import STEP_STATUS_DONE, ActRequest, GetProgressRequest, StartUnitRequest
from support.commands import kitter_json
from support.services import running

RELEASED = Path(__file__).with_name("released")


def test_the_recording_opens_whole_and_folds_to_what_was_recorded():
    state, finished = State(), []
    for event in read_recording(RELEASED / "recording.mcap"):
        if event.HasField("unit_finished"):
            finished.append(len(state.unit.completed))
            assert list(state.unit.completed.values()) == list(event.unit_finished.steps)
        apply(state, event)
    assert (state.position, finished, state.unit.serial, len(state.unit.completed)) == (136, [13, 1], "OLD-3", 3)


def test_a_demo_of_rules_1_is_decided_alike():
    result = kitter_json("replay", RELEASED / "demo-rules-1.mcap")
    assert (result["decisions"], result["earlier_rules"], result["differences"]) == (97, 0, [])


async def test_the_data_folder_goes_on_where_it_stopped(own_home):
    shutil.unpack_archive(RELEASED / "home.tar.xz", own_home, filter="data")
    Home(own_home).claim("simulated")  # The folder's secret is not kept with it.
    assert [unit["serial"] for unit in kitter_json("graph", "units", "--lot", "L-1")["units"]] == ["OLD-1"]
    async with running(own_home, "state", "graph", "transfer") as runtime:
        state = runtime.client.state
        progress = (await state.GetProgress(GetProgressRequest(after_position=136))).progress
        assert (progress.serial, Counter(entry.status for entry in progress.steps)[STEP_STATUS_DONE]) == ("OLD-3", 3)
        while progress.serial:
            step = next(entry.step.id for entry in progress.steps if entry.status != STEP_STATUS_DONE)
            progress = (await state.Act(ActRequest(acted=OperatorActed(serial="OLD-3", done=step)))).progress
        rework = (await state.StartUnit(StartUnitRequest(serial="OLD-1"), timeout=60)).progress
        assert (rework.rework, rework.order, rework.may_finish) == (1, "WO-1", True)
        unit = (await runtime.client.graph.GetUnit(GetUnitRequest(serial="OLD-3"))).unit
        assert (len(unit.steps), [each.lot for each in unit.steps[1].lots]) == (13, ["L-1"])
