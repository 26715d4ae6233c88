"""A backup that was taken at the worst moment: the robot resumed, and a request that it has yet to start."""

import asyncio

from kitter.launch.launcher import launch
from kitter.settings import Settings
from kitter.v1 import moves_pb2 as moves
from kitter.v1.events_pb2 import Event
from support.commands import kitter
from support.robot_rig import BIN, cell_for, running_rig

RATE = 5


async def test_nothing_in_a_restored_log_moves_the_arm(own_home, tmp_path, monkeypatch):
    cell = cell_for(RATE)
    async with running_rig(own_home, cell, RATE) as rig:
        await rig.resume()
        request = await rig.request(life_s=1e6)
        assert (await rig.outcome(request)).outcome == moves.OUTCOME_DELIVERED
    async with launch(Settings(home=own_home, clock_rate=RATE), []) as runtime:
        await runtime.log.publish(Event(robot_resumed=moves.RobotResumed(epoch=rig.epoch)))
        waiting = await runtime.log.publish(Event(part_requested=request.part_requested))
    await asyncio.to_thread(kitter, "backup", tmp_path / "cell.tar")
    monkeypatch.setenv("KITTER_HOME", str(tmp_path / "restored"))
    await asyncio.to_thread(kitter, "restore", tmp_path / "cell.tar")

    async with running_rig(tmp_path / "restored", cell, RATE) as restored:
        assert (await restored.linked()).hold_id
        assert (await restored.outcome(waiting)).outcome == moves.OUTCOME_REFUSED
        await restored.resume()
        assert (await restored.carry(epoch=rig.epoch)).fault == moves.FAULT_STALE_EPOCH
        assert [each.request_id for each in restored.logged("move_started")] == [request.id]
        assert (restored.top_speed_m_s, restored.is_home, len(restored.lying_in(BIN))) == (0, True, 2)

        assert (await restored.carry()).outcome == moves.OUTCOME_DELIVERED
        assert restored.top_speed_m_s > 0
