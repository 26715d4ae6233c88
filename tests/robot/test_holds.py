"""What stops the arm, and that only a person starts it again."""

import asyncio
import os
import signal
import sys

import pytest

from kitter.errors import Refused
from kitter.launch.running import find_running
from kitter.simulation.ur.controller import Program
from kitter.simulation.ur.rtde import Connection
from kitter.v1 import events_pb2 as pb
from kitter.v1 import moves_pb2
from kitter.v1.motion_pb2 import StopRequest


async def assert_held(rig, request, outcome, *faults):
    ended = await rig.outcome(request)
    assert ended.outcome == outcome
    assert ended.fault in faults
    assert rig.logged("robot_held")[-1].fault == ended.fault
    await rig.until(lambda: rig.controller.program == Program.STOPPED)
    assert await rig.stands_still()
    assert rig.tool_m[2] > 0.11, "it went on to the end of its segment"
    assert (await rig.carry()).fault == moves_pb2.FAULT_HELD


async def assert_resumes_afresh(rig, request):
    old_epoch = rig.epoch
    await rig.resume()
    assert (await rig.carry(epoch=old_epoch)).fault == moves_pb2.FAULT_STALE_EPOCH
    assert (await rig.carry()).outcome == moves_pb2.OUTCOME_DELIVERED
    for kind in ("move_started", "move_ended"):
        assert [event.request_id for event in rig.logged(kind)].count(request.id) == 1


def motion_pid(rig):
    return find_running(rig.runtime.home).pids["motion"]


async def test_stop(rig):
    request = await rig.under_way()
    await rig.motion.Stop(StopRequest())
    await assert_held(rig, request, moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_STOPPED)
    await assert_resumes_afresh(rig, request)


async def test_resume_waits_for_a_person_to_empty_the_gripper(rig):
    request = await rig.request()
    await rig.until(lambda: rig.held)
    await rig.motion.Stop(StopRequest())
    await rig.outcome(request)
    with pytest.raises(Refused, match="Take it out"):
        await rig.resume()
    assert rig.held
    rig.held, rig.slippery_grasps = None, 1
    await asyncio.sleep(0.1)
    await assert_resumes_afresh(rig, request)


async def test_protective_stop(rig):
    request = await rig.under_way()
    rig.controller.protective_stop()
    await assert_held(
        rig, request, moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_SAFETY_STOP, moves_pb2.FAULT_PROGRAM_STOPPED
    )
    with pytest.raises(Refused, match="protective stop"):
        await rig.resume()
    rig.controller.unlock()
    assert await rig.stands_still()
    await assert_resumes_afresh(rig, request)


async def test_a_paused_program_is_ended(rig):
    request = await rig.under_way()
    rig.controller.pause_program()
    await assert_held(rig, request, moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_PROGRAM_STOPPED)


async def test_an_arm_off_its_path(rig):
    request = await rig.under_way()
    rig.push_rad = -0.2
    assert (await rig.outcome(request)).fault == moves_pb2.FAULT_OFF_PATH
    assert await rig.stands_still()
    assert not (await rig.status()).epoch


async def test_a_link_that_goes_silent(rig, monkeypatch):
    request = await rig.under_way(speed_share=0.02)
    monkeypatch.setattr(Connection, "_send", lambda *_: None)
    await assert_held(rig, request, moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_LINK_LOST)


async def test_a_controller_that_drops_every_connection(rig):
    request = await rig.under_way()
    await rig.ports.aclose()
    await assert_held(rig, request, moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_LINK_LOST)
    await rig.plug_in()
    await assert_resumes_afresh(rig, request)


async def test_kill_9_leaves_the_arm_to_the_watchdog_and_every_request_with_one_outcome(rig):
    request = await rig.under_way()
    waiting = await rig.request(target="slot-2")
    os.kill(motion_pid(rig), signal.SIGKILL)
    await assert_held(rig, request, moves_pb2.OUTCOME_UNKNOWN, moves_pb2.FAULT_STARTED)
    assert (await rig.outcome(waiting)).outcome == moves_pb2.OUTCOME_REFUSED
    await assert_resumes_afresh(rig, request)


async def test_a_request_that_a_new_unit_carried_over_is_ended_after_a_restart(rig):
    request = await rig.under_way()
    await rig.runtime.log.publish(pb.Event(unit_started=pb.UnitStarted(bench=pb.Bench(request_id=request.id))))
    os.kill(motion_pid(rig), signal.SIGKILL)
    await assert_held(rig, request, moves_pb2.OUTCOME_UNKNOWN, moves_pb2.FAULT_STARTED)


async def test_a_frozen_service_stops_kicking_the_watchdog(rig):
    request = await rig.under_way()
    os.kill(motion_pid(rig), signal.SIGSTOP)
    try:
        await rig.until(lambda: rig.controller.program == Program.STOPPED)
    finally:
        os.kill(motion_pid(rig), signal.SIGCONT)
    await assert_held(
        rig, request, moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_PROGRAM_STOPPED, moves_pb2.FAULT_LINK_LOST
    )


async def test_a_second_owner_is_turned_away(rig):
    settings = rig.runtime.settings
    addresses = f'{{"nats": "{settings.address_of("nats")}", "motion": "127.0.0.1:0"}}'
    second = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "kitter_motion"),
        env=os.environ | {"KITTER_ADDRESSES": addresses, "KITTER_CELL_FILE": str(settings.cell_file)},
        stderr=asyncio.subprocess.PIPE,
    )
    _, complaint = await second.communicate()
    assert second.returncode == 1
    assert b"another motion service owns the robot" in complaint
    assert (await rig.carry()).outcome == moves_pb2.OUTCOME_DELIVERED
    assert len(rig.logged("robot_held")) == 1
