import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest

from kitter.access.profile import read_profile
from kitter.client import Client
from kitter.errors import KitterError
from kitter.runtime.bus import connect
from kitter.runtime.clock import Clock
from kitter.runtime.log import EventLog
from kitter.v1.archive_pb2 import ListModelsRequest, WatchEventsRequest
from kitter.v1.events_pb2 import Event, PartRequested
from kitter.v1.graph_pb2 import GetBriefingRequest
from kitter.v1.motion_pb2 import GetRobotRequest, ResumeRequest
from kitter.v1.moves_pb2 import OUTCOME_DELIVERED
from support.commands import eventually
from support.kubernetes import CHART

GUEST = (
    "authority.existingSecret=a-authority,nats.address=a-nats:7412,graph.address=a-graph:7403,"
    "nats.peers[0].podSelector.matchLabels.kitter/cell=a,graph.peers[0].podSelector.matchLabels.kitter/cell=a"
)


@pytest.fixture(scope="module")
def credentials(deployed):
    """What the cell `b` gives its services. They share the NATS and the graph service of `a`."""
    deployed.node.variables_of_release["b"]["KITTER_CLOCK_RATE"] = "1"  # Two fast cells are too much for two cores.
    deployed.cluster.helm("install", "b", CHART, "--set", GUEST, "--no-hooks")
    for name in ("b-state", "b-console"):
        deployed.node.prepare(name)

    def of(pod):
        environment = deployed.node.environment_of(pod)
        return read_profile(Path(environment["KITTER_PROFILE"])), json.loads(environment["KITTER_ADDRESSES"])

    return of


def test_while_either_cell_builds_the_others_arm_stands_still(deployed, credentials):
    def client_of(cell):
        profile, addresses = credentials(f"{cell}-console")
        return Client(addresses, profile, cell)

    def robot_of(cell):
        return cell.motion.GetRobot(GetRobotRequest())

    def answers(cell):
        with suppress(KitterError):
            return robot_of(cell) and cell.archive.ListModels(ListModelsRequest())

    def is_free_and_at_rest(cell):
        if hold_id := (before := robot_of(cell)).hold_id:
            with suppress(KitterError):
                cell.motion.Resume(ResumeRequest(hold_id=hold_id))
        time.sleep(1)
        after = robot_of(cell)
        is_free = before.epoch and after.epoch and not (before.request_id or after.request_id)
        return is_free and np.allclose(before.arm.joints_rad, after.arm.joints_rad, rtol=0, atol=1e-4) and after

    def delivers(busy, idle):
        """The idle arm is not held, so a request that reached it would move it."""
        rest = eventually(lambda: is_free_and_at_rest(idle))
        events = busy.archive.WatchEvents(WatchEventsRequest(), timeout=240)
        deployed.node.start(f"{names[busy]}-state")
        with ThreadPoolExecutor(1) as pool:
            delivery = pool.submit(next, (e for e in events if e.event.move_ended.outcome == OUTCOME_DELIVERED))
            poses = {busy: [], idle: []}
            while wait([delivery], 0.1).not_done:
                for cell, seen in poses.items():
                    seen.extend(filter(None, [robot_of(cell).arm.joints_rad[:]]))
        assert delivery.result().event.cell == names[busy]
        assert np.ptp(poses[busy], axis=0).max() > 0.1
        assert np.abs(np.subtract(poses[idle], rest.arm.joints_rad)).max() < 1e-3

    guests = [f"b-{name}" for name in ("simulator", "perception", "motion", "transfer", "archive")]
    with client_of("a") as host, client_of("b") as guest, ExitStack() as stack:
        names = {host: "a", guest: "b"}
        deployed.node.stop("a-state")
        deployed.node.start(*guests)
        for name in guests:
            stack.callback(deployed.node.stop, name)
        eventually(lambda: answers(guest))
        delivers(guest, idle=host)
        deployed.node.stop("b-state")
        delivers(host, idle=guest)


def test_the_guest_uses_the_graph_and_cannot_start_the_hosts_arm(credentials):
    profile, addresses = credentials("b-state")
    with Client(addresses, profile, "b") as guest:
        assert guest.graph.GetBriefing(GetBriefingRequest(cell="b", product="gearbox", serial="B1")).recipe.steps
    _, hosts_addresses = credentials("a-state")
    with (
        Client(hosts_addresses, credentials("b-console")[0], "a") as lost,
        pytest.raises(KitterError, match="belongs to"),
    ):
        lost.motion.Resume(ResumeRequest())


@pytest.mark.parametrize(
    ("pod", "cell", "may"),
    [("b-state", "b", True), ("b-state", "a", False), ("a-state", "b", False), ("a-graph", "a", False)],
)
async def test_only_a_cells_own_state_service_can_ask_its_arm_to_move(credentials, pod, cell, may):
    async def log_as(pod):
        profile, addresses = credentials(pod)
        buses.append(await connect(addresses["nats"], profile, pod))
        return EventLog(buses[-1], cell, pod, Clock())

    buses, request = [], Event(id=f"from-{pod}", part_requested=PartRequested(part="gasket"))
    own = await log_as(f"{cell}-state")
    with suppress(TimeoutError):  # NATS drops what a user may not publish, and gives no answer.
        await asyncio.wait_for((await log_as(pod)).publish(request), 3)
    logged = [event.id async for event in own.history(kind="part_requested")]
    for bus in buses:
        await bus.close()
    assert (request.id in logged) == may
