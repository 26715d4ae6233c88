import asyncio
import json
from contextlib import suppress
from pathlib import Path

import pytest

from kitter.access.profile import read_profile
from kitter.client import Client
from kitter.errors import KitterError
from kitter.runtime.bus import connect
from kitter.runtime.clock import Clock
from kitter.runtime.log import EventLog
from kitter.v1.events_pb2 import Event, PartRequested
from kitter.v1.graph_pb2 import GetBriefingRequest
from kitter.v1.motion_pb2 import ResumeRequest
from support.kubernetes import CHART

GUEST = (
    "authority.existingSecret=a-authority,nats.address=a-nats:7412,graph.address=a-graph:7403,"
    "nats.peers[0].podSelector.matchLabels.kitter/cell=a,graph.peers[0].podSelector.matchLabels.kitter/cell=a"
)


@pytest.fixture(scope="module")
def credentials(deployed):
    """What the cell `b` gives its services. They share the NATS and the graph service of `a`."""
    deployed.cluster.helm("install", "b", CHART, "--set", GUEST, "--no-hooks")
    for name in ("b-state", "b-console"):
        deployed.node.prepare(name)

    def of(pod):
        environment = deployed.node.environment_of(pod)
        return read_profile(Path(environment["KITTER_PROFILE"])), json.loads(environment["KITTER_ADDRESSES"])

    return of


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
