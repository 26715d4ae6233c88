"""What stops the arm, and that only a person starts it again. On a UR5e, through unmodified ur_rtde."""

import asyncio
import os
import signal
import sys
from dataclasses import replace

import pytest

from kitter.errors import Refused
from kitter.launch.running import find_running
from kitter.robot.control import dashboard
from kitter.simulation.ur.controller import Program
from kitter.v1 import events_pb2 as pb
from kitter.v1 import moves_pb2 as moves
from kitter.v1.motion_pb2 import OpenGripperRequest, ParkRequest, ResumeRequest, StopRequest

ROBOT = {"model": "ur5e", "home_rad": (1.9327, -2.0876, 2.1293, -1.6125, -1.5708, 3.5035), "serial": "2018350000"}

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def assert_held(rig, request, *faults, outcome=moves.OUTCOME_FAILED):
    ended = await rig.outcome(request)
    assert ended.outcome == outcome
    assert ended.fault in faults
    assert rig.logged("robot_held")[-1].fault == ended.fault
    assert await rig.stands_still()
    assert rig.tool_m[2] > 0.11, "it went on to the end of its segment"
    assert (await rig.carry()).fault == moves.FAULT_HELD


async def assert_resumes_afresh(rig, request):
    old_epoch = rig.epoch
    await rig.resume()
    assert (await rig.carry(epoch=old_epoch)).fault == moves.FAULT_STALE_EPOCH
    assert (await rig.carry()).outcome == moves.OUTCOME_DELIVERED
    for kind in ("move_started", "move_ended"):
        assert [event.request_id for event in rig.logged(kind)].count(request.id) == 1


async def script_ends(rig):
    await rig.until(lambda: rig.controller.program == Program.STOPPED)


async def test_stop(rig):
    request = await rig.under_way()
    await rig.motion.Stop(StopRequest())
    await assert_held(rig, request, moves.FAULT_STOPPED)
    await script_ends(rig)
    with pytest.raises(Refused, match="another reason"):
        await rig.motion.Resume(ResumeRequest(hold_id="an-old-screen"))
    await assert_resumes_afresh(rig, request)


@pytest.mark.parametrize(("stop", "reset"), [("protective_stop", "unlock"), ("safeguard_stop", "reset_safeguard")])
async def test_the_reset_of_a_safety_stop_moves_nothing(rig, stop, reset):
    request = await rig.under_way()
    getattr(rig.controller, stop)()
    await assert_held(rig, request, moves.FAULT_SAFETY_STOP, moves.FAULT_PROGRAM_STOPPED)
    await script_ends(rig)
    assert await rig.refusal_to_resume() == moves.FAULT_SAFETY_STOP
    getattr(rig.controller, reset)()
    assert await rig.stands_still()
    await assert_resumes_afresh(rig, request)


async def test_after_an_emergency_stop_the_gripper_is_activated_only_on_a_persons_word(rig):
    request = await rig.request()
    await rig.until(lambda: rig.held and rig.tool_m[2] > 0.02)
    rig.controller.emergency_stop()
    assert (await rig.outcome(request)).fault in (moves.FAULT_SAFETY_STOP, moves.FAULT_PROGRAM_STOPPED)
    assert await rig.refusal_to_resume() == moves.FAULT_SAFETY_STOP
    rig.controller.release_emergency_stop()
    assert await rig.stands_still()
    assert await rig.refusal_to_resume() == moves.FAULT_POWER_OFF
    rig.controller.power_on()
    assert await rig.stands_still()
    assert await rig.refusal_to_resume() == moves.FAULT_GRIPPER_INACTIVE
    assert rig.held
    rig.held, rig.slippery_grasps = None, 1
    await assert_resumes_afresh(rig, request)


async def test_a_held_part_is_let_go_only_into_a_persons_hand(rig):
    request = await rig.request()
    await rig.until(lambda: rig.held and rig.tool_m[2] > 0.02)
    with pytest.raises(Refused, match="not held"):
        await rig.motion.OpenGripper(OpenGripperRequest())
    await rig.motion.Stop(StopRequest())
    await rig.outcome(request)
    assert await rig.refusal_to_resume() == moves.FAULT_PART_IN_GRIPPER
    part = rig.held
    assert part
    await rig.motion.OpenGripper(OpenGripperRequest(hold_id=(await rig.status()).hold_id))
    assert not rig.held
    rig.shafts[-1] = part
    await assert_resumes_afresh(rig, request)


async def test_a_paused_program_cannot_be_played_on(rig):
    request = await rig.under_way()
    rig.controller.pause_program()
    await assert_held(rig, request, moves.FAULT_PROGRAM_STOPPED)
    await script_ends(rig)
    rig.controller.continue_program()
    assert await rig.stands_still()


async def test_a_slow_speed_slider_only_slows_the_arm_and_one_at_zero_holds_it(rig):
    rig.controller.slider = 0.3
    assert (await rig.carry()).outcome == moves.OUTCOME_DELIVERED
    assert 0.25 < rig.top_speed_m_s / rig.cell.robot.tool_speed_m_s < 0.31
    assert (await rig.status()).speed_slider == 0.3
    rig.controller.slider = 0.0
    assert (await rig.carry(target="slot-2")).fault in (moves.FAULT_PROGRAM_STOPPED, moves.FAULT_HELD)
    assert "slider" in (await rig.status()).hold_reason


async def test_local_mode(rig):
    request = await rig.under_way()
    rig.controller.switch_to_local()
    await assert_held(rig, request, moves.FAULT_PROGRAM_STOPPED)
    assert await rig.refusal_to_resume() == moves.FAULT_LOCAL_MODE
    rig.controller.remote = True
    await assert_resumes_afresh(rig, request)


async def test_an_arm_off_its_path(rig):
    request = await rig.under_way()
    rig.push_rad = -0.05
    assert (await rig.outcome(request)).fault == moves.FAULT_OFF_PATH
    assert await rig.stands_still()
    assert not (await rig.status()).epoch


@pytest.mark.parametrize("loss", ["cut", "dropped"])
async def test_a_lost_link(rig, loss):
    request = await rig.under_way(speed_share=0.02)
    rig.cable.cut = loss == "cut"
    if loss == "dropped":
        rig.cable.drop_connections()
    await assert_held(rig, request, moves.FAULT_LINK_LOST, moves.FAULT_PROGRAM_STOPPED)
    rig.cable.drop_connections()
    rig.cable.cut = False
    await assert_resumes_afresh(rig, request)


async def test_a_reboot(rig):
    request = await rig.under_way()
    await rig.ports.aclose()
    rig.controller.reboot()
    await assert_held(rig, request, moves.FAULT_LINK_LOST)
    await rig.plug_in()
    assert await rig.refusal_to_resume() == moves.FAULT_POWER_OFF
    rig.controller.power_on()
    assert await rig.stands_still()
    assert await rig.refusal_to_resume() == moves.FAULT_GRIPPER_INACTIVE
    await assert_resumes_afresh(rig, request)


@pytest.mark.parametrize("difference", ["serial number", "not its emulator", "calibration"])
async def test_another_robot_at_the_address_is_not_driven(held_rig, monkeypatch, difference):
    controller, arm = held_rig.controller, held_rig.cell.robot.kinematics
    changes = {
        "serial number": (controller, "serial", "20185599999"),
        "not its emulator": (dashboard, "EMULATED", "Mar 2021"),
        "calibration": (controller, "_arm", replace(arm, d_m=(arm.d_m[0] + 0.001, *arm.d_m[1:]))),
    }
    monkeypatch.setattr(*changes[difference])
    assert await held_rig.refusal_to_resume() == moves.FAULT_WRONG_ROBOT
    assert difference in (await held_rig.status()).hold_reason
    await script_ends(held_rig)


async def test_refill_mode_finishes_the_delivery_and_parks(rig):
    request, waiting = await rig.under_way(speed_share=0.5), await rig.request(target="slot-2")
    parked = await rig.motion.Park(ParkRequest(), timeout=60)
    assert rig.is_home
    assert ((status := await rig.status()).hold_id, status.hold_fault) == (parked.hold_id, moves.FAULT_REFILLING)
    assert (await rig.outcome(request)).outcome == moves.OUTCOME_DELIVERED
    assert (await rig.outcome(waiting)).fault == moves.FAULT_HELD


async def test_kill_9_leaves_the_arm_to_the_watchdog_and_every_request_with_one_outcome(rig):
    request = await rig.under_way()
    await rig.runtime.log.publish(pb.Event(unit_started=pb.UnitStarted(bench=pb.Bench(request_id=request.id))))
    waiting = await rig.request(target="slot-2")
    os.kill(rig.pid, signal.SIGKILL)
    await assert_held(rig, request, moves.FAULT_STARTED, outcome=moves.OUTCOME_UNKNOWN)
    assert (await rig.outcome(request)).task == request.part_requested.task
    assert (await rig.outcome(waiting)).outcome == moves.OUTCOME_REFUSED
    await assert_resumes_afresh(rig, request)


async def test_a_frozen_service_stops_kicking_the_watchdog(rig):
    request = await rig.under_way()
    os.kill(rig.pid, signal.SIGSTOP)
    try:
        await script_ends(rig)
    finally:
        os.kill(rig.pid, signal.SIGCONT)
    await assert_held(rig, request, moves.FAULT_PROGRAM_STOPPED, moves.FAULT_LINK_LOST, moves.FAULT_LEASE_LOST)


async def test_a_lease_that_cannot_be_renewed_holds_the_robot(rig):
    nats = find_running(rig.runtime.home).pids["nats"]
    os.kill(nats, signal.SIGSTOP)
    try:
        await script_ends(rig)
    finally:
        os.kill(nats, signal.SIGCONT)
    (held,) = await rig.until(lambda: rig.logged("robot_held"))
    assert held.fault == moves.FAULT_LEASE_LOST


async def test_a_second_owner_is_turned_away(rig):
    settings = rig.runtime.settings
    variables = {
        "KITTER_HOME": str(settings.home),
        "KITTER_CELL_FILE": str(settings.cell_file),
        "KITTER_ADDRESSES": f'{{"nats": "{settings.address_of("nats")}", "motion": "127.0.0.1:0"}}',
    }
    second = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "kitter_motion", env=os.environ | variables, stderr=asyncio.subprocess.PIPE
    )
    _, complaint = await second.communicate()
    assert second.returncode == 1
    assert b"another motion service owns the robot" in complaint
    assert (await rig.carry()).outcome == moves.OUTCOME_DELIVERED
    assert not rig.logged("robot_held")
