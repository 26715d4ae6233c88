"""With no robot, a person fetches what the real state service asks for."""

import asyncio
from functools import partial

from kitter.cell.robot import NO_ROBOT
from kitter.example import gearbox
from kitter.launch.launcher import launch
from kitter.robot.by_hand import Fetching, Scorer
from kitter.settings import Settings
from kitter.v1 import events_pb2 as pb
from kitter.v1 import moves_pb2 as moves
from kitter.v1.motion_pb2 import GetRobotRequest
from kitter.v1.observations_pb2 import Observed, PlaceView
from kitter.v1.recipe_pb2 import PartCount
from kitter.v1.state_pb2 import GetProgressRequest, StartUnitRequest
from kitter_cli.cells import write_cell
from support.robot_rig import cell_for


def asking(name, part, **fields):
    fields = {"source": "bin", "target": "slot", "epoch": "now"} | fields
    return pb.Event(id=name, part_requested=pb.PartRequested(part=part, **fields))


def seeing(visible=True, **counts):
    return pb.Event(observed=Observed(places={"slot": PlaceView(visible=visible, counts=counts)}))


def using(part):
    return pb.Event(step_completed=pb.StepCompleted(parts=[PartCount(part=part, count=1)]))


def test_each_request_has_one_outcome_and_the_steps_are_scored():
    sourcing = {part: pb.Sourcing(parts_per_delivery=1) for part in ("gear", "cover", "nut", "plug")}
    back = asking("back", "nut", source="slot", target="bin", purpose=pb.PURPOSE_RETURN)
    log = [pb.Event(unit_started=pb.UnitStarted(sourcing=sourcing)), asking("old", "gear", epoch="before")]
    log += [asking("fetched", "gear"), seeing(cover=1), seeing(gear=1), seeing(), using("gear"), using("housing")]
    log += [asking("late", "cover"), using("cover"), asking("vain", "nut"), seeing(nut=1), using("plug")]
    log += [back, seeing(visible=False), seeing(), back]
    fetching, scorer, outcomes = Fetching("now", Observed()), Scorer(), []
    for event in log:
        for each in (event, *fetching.answers(event)):
            scorer.logged(each)
            outcomes += [(each.move_ended.request_id, each.move_ended.fault)] * each.HasField("move_ended")
    stale, late = moves.FAULT_STALE_EPOCH, moves.FAULT_NOT_FETCHED
    assert outcomes == [("old", stale), ("fetched", 0), ("late", late), ("vain", 0), ("back", 0)]
    assert vars(scorer.score) == {"units": 0, "steps": 3, "foreseen": 2, "in_tray": 1, "fetched": 2, "returned": 1}


async def test_a_person_fills_the_tray_as_state_asks(own_home):
    cell = cell_for().model_copy(update={"robot": NO_ROBOT})
    services = ("state", "graph", "transfer", "inference", "motion")
    async with launch(Settings(home=own_home), services, "real", partial(write_cell, cell=cell)) as runtime:
        places = {
            name: PlaceView(visible=True, counts={p.part: 4} if p.part else {}) for name, p in cell.places.items()
        }

        async def show():
            observed = Observed(places=places, frame_time_s=runtime.clock.now_s())
            event = await runtime.log.publish(pb.Event(observed=observed))
            return await runtime.client.state.GetProgress(GetProgressRequest(after_position=event.position))

        await show()
        await runtime.client.state.StartUnit(StartUnitRequest(product=gearbox().product))
        delivered = 0
        async with asyncio.timeout(60):
            async for event in runtime.log.follow():
                if event.HasField("move_started"):
                    asked = event.move_started
                    activity = (await runtime.client.motion.GetRobot(GetRobotRequest())).activity
                    assert activity == f"Please take {asked.part} from {asked.source} to {asked.target}"
                    places[asked.target].counts[asked.part] = 1
                    await show()
                delivered += event.move_ended.outcome == moves.OUTCOME_DELIVERED
                if delivered == 3:
                    break
        assert len((await show()).progress.bench.tray) == 3
