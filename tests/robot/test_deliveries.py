"""What the service does with requests while the robot is sound."""

import asyncio

import numpy as np
import pytest

from kitter.v1 import moves_pb2
from kitter.v1.motion_pb2 import Arm
from kitter.v1.transfer_pb2 import STANDING_UNAPPROVED
from support.robot_rig import BIN, delivery

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_part_goes_to_the_tray_and_back_within_the_speed_limit(rig):
    arm = await rig.runtime.live.watch("arm", Arm)
    request = await rig.request()
    await rig.until(lambda: arm.value and list(arm.value.held_size_m) == [0.07, 0.02, 0.02])
    ended = await rig.outcome(request)
    assert ended.outcome == moves_pb2.OUTCOME_DELIVERED
    assert request.time_s < ended.released_at_s < rig.runtime.clock.now_s()
    (shaft,) = rig.lying_in("slot-1")
    assert (shaft.x_m, shaft.y_m) == pytest.approx(rig.cell.places["slot-1"].centre_m[:2], abs=0.002)

    assert (await rig.carry(source="slot-1", target=BIN)).outcome == moves_pb2.OUTCOME_DELIVERED
    first, second = rig.lying_in(BIN)
    assert np.hypot(first.x_m - second.x_m, first.y_m - second.y_m) > 0.05
    await rig.until(lambda: rig.is_home)
    assert rig.controller.payload_kg == rig.cell.robot.tool_mass_kg
    assert 0.9 < rig.top_speed_m_s / rig.cell.robot.tool_speed_m_s < 1.01


async def test_requests_that_must_not_move_the_arm(held_rig):
    rig = held_rig
    assert (await rig.carry()).fault == moves_pb2.FAULT_HELD
    await rig.resume()
    rig.lay("slot-2")
    for fault, changes in {
        moves_pb2.FAULT_STALE_EPOCH: {"epoch": "yesterday"},
        moves_pb2.FAULT_EXPIRED: {"life_s": 1e-6},
        moves_pb2.FAULT_BAD_REQUEST: {"target": "fixture"},
        moves_pb2.FAULT_UNAPPROVED: {"task": delivery(standing=STANDING_UNAPPROVED)},
        moves_pb2.FAULT_PART_NOT_SEEN: {"source": "slot-3"},
        moves_pb2.FAULT_TARGET_OCCUPIED: {"target": "slot-2"},
    }.items():
        ended = await rig.carry(**changes)
        assert (ended.outcome, ended.fault) == (moves_pb2.OUTCOME_REFUSED, fault)
    rig.hands = {"slot-1"}
    await asyncio.sleep(0.2)
    assert (await rig.carry(life_s=6)).fault in (moves_pb2.FAULT_ZONE_NOT_CLEAR, moves_pb2.FAULT_EXPIRED)
    assert rig.top_speed_m_s == 0
    assert not rig.logged("move_started")


async def test_a_duplicate_is_neither_performed_nor_answered(rig):
    request = await rig.request()
    await rig.outcome(request)
    rig.shafts.remove(*rig.lying_in("slot-1"))
    await rig.runtime.log.publish(request, after=(await rig.runtime.log.last()).position)
    later = await rig.carry(epoch="yesterday")
    assert len(rig.logged("part_requested")) == 3
    assert [ended.request_id for ended in rig.logged("move_ended")] == [request.id, later.request_id]
    assert len(rig.logged("move_started")) == 1


async def test_a_missed_grasp_is_tried_three_times(rig):
    rig.slippery_grasps = 5
    ended = await rig.carry()
    assert (ended.outcome, ended.fault) == (moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_GRASP_MISSED)
    assert (ended.grasp_tries, rig.slippery_grasps) == (3, 2)
    ended = await rig.carry()
    assert (ended.outcome, ended.grasp_tries) == (moves_pb2.OUTCOME_DELIVERED, 3)


async def test_a_dropped_part_is_reported(rig):
    request = await rig.request()
    await rig.until(lambda: rig.held and rig.tool_m[2] > 0.05)
    rig.held, rig.slippery_grasps = None, 1
    ended = await rig.outcome(request)
    assert (ended.outcome, ended.fault) == (moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_PART_DROPPED)


@pytest.mark.parametrize("cause", ["hand", "frozen camera"])
async def test_the_arm_waits_while_its_zone_is_not_seen_clear(rig, cause):
    request = await rig.under_way()
    rig.hands, rig.camera_frozen = {BIN} if cause == "hand" else set(), cause == "frozen camera"
    assert await rig.stands_still()
    assert "clear of hands" in (await rig.status()).activity
    assert not rig.logged("move_ended")

    rig.hands, rig.camera_frozen, cleared_s = set(), False, rig.runtime.clock.now_s()
    await rig.until(lambda: rig.controller.moving)
    assert rig.runtime.clock.now_s() - cleared_s >= 1
    assert (await rig.outcome(request)).outcome == moves_pb2.OUTCOME_DELIVERED


async def test_nothing_is_placed_where_a_hand_left_something_under_the_arm(rig):
    request = await rig.request()
    await rig.until(lambda: rig.held and rig.cell.places["slot-1"].contains(*rig.tool_m[:2]))
    rig.hands = {"slot-1"}
    rig.lay("slot-1")
    assert await rig.stands_still()
    rig.hands = set()
    ended = await rig.outcome(request)
    assert (ended.outcome, ended.fault) == (moves_pb2.OUTCOME_FAILED, moves_pb2.FAULT_TARGET_OCCUPIED)
    assert (len(rig.lying_in("slot-1")), len(rig.lying_in(BIN)), rig.held) == (1, 2, None)
