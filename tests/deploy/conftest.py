"""One simulated cell, installed by Helm into a real API server and started from what the chart gave it."""

from dataclasses import dataclass

import pytest

from kitter.access.identity import SERVICES
from kitter.client import Client
from kitter.v1.archive_pb2 import WatchEventsRequest
from support.commands import eventually
from support.kubernetes import CHART, Cluster, cluster
from support.node import Node


@dataclass
class Deployed:
    cluster: Cluster
    node: Node

    def admin(self, *arguments, release="a"):
        result = self.node.execute(f"{release}-admin", "kitter", *arguments, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def is_healthy(self):
        self.node.restart_ended()
        return self.node.execute("a-admin", "kitter", "status").returncode == 0

    def profile(self, name, role, folder):
        self.admin("access", "add", name, "--role", role, "--out", path := folder / f"{name}.pem")
        return path


@pytest.fixture(scope="package")
def deployed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with cluster(folder) as api, Node(api, folder, {"KITTER_CLOCK_RATE": "4"}) as node:
        api.helm("install", "a", CHART, "--set", "guests[0].id=b", "--no-hooks")
        node.start("a-neo4j", "a-nats")
        node.start(*(f"a-{name}" for name in ("admin", "train", "simulator", *SERVICES)))
        cell = Deployed(api, node)
        eventually(cell.is_healthy, within_s=240)
        yield cell


@pytest.fixture(scope="package")
def engineer(deployed, tmp_path_factory):
    """A profile, once the cell has built a unit."""
    profile = deployed.profile("erika", "engineer", tmp_path_factory.mktemp("people"))
    with Client.remote(profile) as cell:
        events = cell.archive.WatchEvents(WatchEventsRequest(after_position=0))
        next(each for each in events if each.event.HasField("unit_finished"))
    return profile
