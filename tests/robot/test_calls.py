"""The calls that work the arm, and their commands."""

import asyncio
import subprocess
from math import pi

import numpy as np
import pytest

from kitter.errors import BadInput, NotFound, Refused
from kitter.robot.kinematics import pointing_down
from kitter.robot.poses import as_message
from kitter.robot.recorded import read_recorded
from kitter.v1 import motion_pb2 as pb
from kitter.v1 import moves_pb2 as moves
from kitter.v1.transfer_pb2 import CONDITION_SEATED, STANDING_APPROVED
from support.commands import KITTER, kitter, kitter_json
from support.robot_rig import BIN, PART, action, delivery, taking, task_of

pytestmark = pytest.mark.asyncio(loop_scope="module")


def execute(rig, **changes):
    fields = {"epoch": rig.epoch, "life_s": 300, "part": PART, "source": BIN, "target": "slot-1", "task": delivery()}
    return rig.motion.Execute(pb.ExecuteRequest(**fields | changes))


async def performed(rig, **changes):
    return [news async for news in execute(rig, **changes)][-1].ended


async def test_a_task_streams_its_actions_and_is_performed_once(rig):
    news = [each async for each in execute(rig, request_id="once", task=delivery(standing=STANDING_APPROVED))]
    assert [each.action for each in news if each.action] == list(range(1, 8))
    assert news[3].activity == f"Grasp at {BIN}"
    assert (news[-1].ended.outcome, news[-1].ended.task.standing) == (moves.OUTCOME_DELIVERED, STANDING_APPROVED)
    assert rig.top_speed_m_s < 0.51 * rig.cell.robot.tool_speed_m_s, "an approved task's first run is at half speed"

    assert (await performed(rig, request_id="once", target="slot-2")).outcome == moves.OUTCOME_DELIVERED
    assert (await performed(rig, epoch="yesterday")).fault == moves.FAULT_STALE_EPOCH
    assert [started.request_id for started in rig.logged("move_started")] == ["once"]
    assert not rig.lying_in("slot-2")


async def test_cancelling_takes_the_part_back_and_holds_nothing(rig):
    task = delivery()
    task.actions[4].speed_share = 0.05
    request, waiting = await rig.request(task=task), execute(rig, request_id="waiting")
    await waiting.read()
    await rig.until(lambda: rig.held and rig.tool_m[2] > 0.099)
    assert (await rig.motion.Cancel(pb.CancelRequest(request_id="waiting"))).ended.outcome == moves.OUTCOME_REFUSED
    ended = (await rig.motion.Cancel(pb.CancelRequest(request_id=request.id), timeout=60)).ended
    assert (ended.outcome, ended.fault) == (moves.OUTCOME_FAILED, moves.FAULT_CANCELLED)
    assert (len(rig.lying_in(BIN)), (await rig.status()).epoch) == (2, rig.epoch)
    with pytest.raises(NotFound):
        await rig.motion.Cancel(pb.CancelRequest(request_id="never-made"))


async def test_a_caller_that_hangs_up_cancels_its_task(rig):
    call = execute(rig, speed_share=0.05)
    await rig.until(lambda: rig.controller.moving)
    call.cancel()
    (ended,) = await rig.until(lambda: rig.logged("move_ended"))
    assert ended.fault == moves.FAULT_CANCELLED


async def test_a_press_stops_on_its_force(rig):
    press = action("press", "source", height_m=0.001, force_n=20)
    task = task_of(action("move", "source"), press, final=[CONDITION_SEATED], seated_height_m=0.016)
    assert (await performed(rig, task=task)).fault == moves.FAULT_NO_CONTACT
    await rig.until(lambda: rig.is_home)
    rig.floor_m = 0.02
    ended = await performed(rig, task=task)
    assert ended.outcome == moves.OUTCOME_DONE
    assert 20 <= ended.peak_force_n < 90, "going all the way would have met 95 N"
    await rig.until(lambda: rig.is_home)
    rig.floor_m = 0.035
    assert (await performed(rig, task=task)).fault == moves.FAULT_STATE_NOT_MET


async def test_a_turn_stops_on_its_torque(rig):
    turn = action("rotate", "target", angle_rad=pi / 2, speed_share=0.05)
    task = task_of(*taking(), turn, *delivery().actions[5:])
    call = execute(rig, task=task)
    while (await call.read()).action != 6:
        pass
    await rig.until(lambda: rig.controller.moving)
    rig.torque_nm = 6.0
    while not (news := await call.read()).HasField("ended"):
        pass
    assert news.ended.fault == moves.FAULT_FORCE_LIMIT
    assert len(rig.lying_in(BIN)) == 2


async def test_the_arm_stays_at_a_pose_until_it_is_sent_home(rig):
    def move_to(*pose):
        asked = pb.MoveToRequest(epoch=rig.epoch, base_tform_tool=as_message(pointing_down(*pose)))
        return rig.motion.MoveTo(asked, timeout=60)

    there = await move_to(0.4, -0.2, 0.25, 0.3)
    assert there.base_tform_tool.translation_m == pytest.approx([0.4, -0.2, 0.25], abs=0.001)
    for pose, cause in (((1.4, 0, 0.2, 0), "out of the arm's reach"), ((0.4, -0.2, 0.02, 0), "No path")):
        with pytest.raises(Refused, match=cause):
            await move_to(*pose)
    with pytest.raises(BadInput, match="a pose needs"):
        await rig.motion.MoveTo(pb.MoveToRequest(epoch=rig.epoch))
    assert await rig.stands_still()
    assert not rig.is_home
    await rig.motion.Home(pb.HomeRequest(epoch=rig.epoch), timeout=60)
    assert rig.is_home


async def test_a_person_records_a_place_and_a_part_is_brought_there(held_rig, monkeypatch):
    rig, robot = held_rig, held_rig.cell.robot
    monkeypatch.setenv("KITTER_HOME", str(rig.runtime.home.path))
    rig.controller.guide_to(robot.kinematics.nearest(pointing_down(0.3, -0.55, 0.0, 0.5), robot.home_rad))
    await rig.until(lambda: not rig.is_home)
    await rig.linked()
    recorded = await asyncio.to_thread(kitter_json, "motion", "record", "jig")
    assert recorded["centre_m"] == pytest.approx([0.3, -0.55, 0.0], abs=1e-4)
    assert list(read_recorded(rig.runtime.home.path / "places.yaml")) == ["jig"]
    for name, error in (("jig", Refused), ("slot-1", BadInput), ("../jig", BadInput)):
        with pytest.raises(error):
            await rig.motion.RecordPlace(pb.RecordPlaceRequest(name=name))

    for answer, code in (("n\n", 1), ("y\n", 0)):
        resuming = [KITTER, "motion", "resume"]
        said = await asyncio.to_thread(subprocess.run, resuming, input=answer, text=True, capture_output=True)
        assert (said.returncode, bool((await rig.status()).epoch)) == (code, code == 0), said.stderr
    rig.epoch = (await rig.status()).epoch
    assert (await performed(rig, target="jig")).outcome == moves.OUTCOME_DELIVERED
    assert np.allclose(list(vars(rig.shafts[-1]).values())[:2], (0.3, -0.55), atol=0.001)
    assert "[0.3, -0.55, 0.1]" in (await asyncio.to_thread(kitter, "motion", "go", "jig", "--speed=1")).stdout


async def test_a_request_that_expires_while_a_full_log_keeps_its_start_never_moves_the_arm(rig):
    jetstream = rig.runtime.bus.jetstream()
    stream = await jetstream.stream_info(rig.runtime.log.stream)
    await jetstream.update_stream(stream.config, max_bytes=stream.state.bytes + 1)
    ending = asyncio.create_task(performed(rig, life_s=20))
    await rig.runtime.clock.sleep(24)
    assert not await rig.runtime.client.healthy("motion")
    await jetstream.update_stream(stream.config)
    assert ((await ending).fault, rig.top_speed_m_s) == (moves.FAULT_EXPIRED, 0)
