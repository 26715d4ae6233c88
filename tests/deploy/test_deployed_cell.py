import json
import re
import shutil
import ssl
import subprocess
from http.client import HTTPSConnection
from pathlib import Path

import psutil
import pytest
from ruamel.yaml import YAML

from kitter.access.identity import SERVICES
from kitter.client import Client
from kitter.errors import KitterError
from kitter.recordings.file import read_recording
from kitter.settings import Settings
from kitter.v1.archive_pb2 import WatchEventsRequest
from kitter.v1.events_pb2 import OperatorActed
from kitter.v1.motion_pb2 import GetRobotRequest, ResumeRequest
from kitter.v1.setup_pb2 import GetSetupRequest, SaveLayoutRequest
from kitter.v1.state_pb2 import ActRequest, GetProgressRequest, StartUnitRequest
from support.commands import eventually, kitter, kitter_json
from support.kubernetes import CHART
from support.tools import tool


def test_the_cell_builds_and_commands_reach_it_over_tls(deployed, engineer, tmp_path):
    deployed.cluster.helm("test", "a")
    assert "key=" not in deployed.node.outputs["a-test"].read_text()
    status = kitter_json("status", "--cell", engineer)
    assert (set(status["services"]), status["console"]) == (set(SERVICES), None)
    assert "gearbox" in kitter("graph", "export", "--cell", engineer).stdout
    kitter("backup", tmp_path / "cell.tar", "--cell", engineer)
    kitter("record", "--out", path := tmp_path / "run.mcap", "--cell", engineer)
    assert kitter_json("replay", path)["differences"] == []

    events = read_recording(path)
    ended = next(event for event in events if event.HasField("move_ended"))
    assert next(event for event in events if event.id == ended.move_ended.request_id).trace == ended.trace
    started = next(event for event in events if event.HasField("unit_started"))
    for service in ("state", "graph", "transfer"):
        assert f'"trace": "{started.trace}"' in deployed.node.outputs[f"a-{service}"].read_text()


def test_a_detector_is_judged_on_the_cells_own_frames(deployed, engineer, tmp_path):
    def detector(name, share_of_spread):
        card = json.loads((shutil.copytree(Settings().detector_model, tmp_path / name) / "card.json").read_text())
        card["judging"]["sure_distance"] = [share_of_spread * each for each in card["judging"]["sure_distance"]]
        (tmp_path / name / "card.json").write_text(json.dumps(card))
        return tmp_path / name

    twin, never_sure = detector("twin", 1), detector("never-sure", 1e-6)
    assert kitter_json("model", "gate", twin, "--cell", engineer)["verdict"] == "no_worse"
    assert "it mostly misses" in kitter("model", "swap", never_sure, "--cell", engineer, code=1).stdout
    with Client.remote(engineer) as cell:
        events = cell.archive.WatchEvents(WatchEventsRequest(after_position=0))
        early = next(each.event for each in events if each.event.HasField("move_ended"))
    kitter("record", "--out", path := tmp_path / "run.mcap", "--cell", engineer)
    counts = kitter_json("replay", path, "--model", never_sure, "--at", early.position, code=1)["other_counts"]
    assert all(each["recorded"] and not each["recounted"] for each in counts)


def test_roles_limit_calls_and_a_profile_can_be_renewed_and_revoked(deployed, engineer, tmp_path):
    with Client.remote(engineer) as cell, pytest.raises(KitterError, match="not for engineer"):
        cell.motion.Resume(ResumeRequest())
    with Client.remote(deployed.profile("mes", "viewer", tmp_path)) as old:
        old.motion.GetRobot(GetRobotRequest())
        with pytest.raises(KitterError, match="not for viewer"):
            old.state.StartUnit(StartUnitRequest(product="gearbox"))
        (renewed := tmp_path / "renewed.pem").write_text(deployed.admin("access", "renew", "mes"))
        with pytest.raises(KitterError, match="revoked or replaced"):
            old.motion.GetRobot(GetRobotRequest())

    with Client.remote(renewed) as cell:
        files = ["-cacert", renewed, "-cert", renewed, "-key", renewed, "-authority", "motion.kitter"]
        call = [tool("grpcurl"), *files, cell.addresses["motion"], "kitter.v1.MotionService/GetRobot"]
    assert "arm" in json.loads(subprocess.run(call, capture_output=True, check=True).stdout)
    deployed.admin("access", "revoke", "mes")
    assert b"revoked" in subprocess.run(call, capture_output=True).stderr
    assert "mes" not in deployed.admin("access", "list")


def test_these_are_all_the_open_sockets(deployed):
    own_ports = dict(zip(SERVICES, range(7401, 7409), strict=True))
    expected = {name: {port, 7410, 7411} for name, port in own_ports.items()} | {"nats": {7412}}
    expected |= {"admin": set(), "train": set()}
    expected["console"].add(7400)
    for name, ports in expected.items():
        process = psutil.Process(deployed.node.processes[f"a-{name}"].pid)
        sockets = [each for member in (process, *process.children(True)) for each in member.net_connections()]
        listening = {
            (each.laddr.ip.removeprefix("::ffff:"), each.laddr.port) for each in sockets if each.status == "LISTEN"
        }
        own = {(deployed.node.address_of[f"a-{name}"], port) for port in ports}
        assert listening == own | ({("127.0.0.1", 7410)} if name == "nats" else set()), name


def test_metrics_need_their_token_and_hold_all_that_the_alerts_ask_for(deployed, engineer):
    tls = ssl.create_default_context(cafile=engineer)
    tls.check_hostname = False

    def scrape(token, service="archive"):
        connection = HTTPSConnection(deployed.node.address_of[f"a-{service}"], 7411, context=tls)
        connection.request("GET", "/metrics", headers={"authorization": f"Bearer {token}"})
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    assert scrape("wrong")[0] == 401
    token = Path(deployed.node.environment_of("a-archive")["KITTER_METRICS_TOKEN_FILE"]).read_text()
    _, metrics = scrape(token)
    assert re.search(r'kitter_moves_total\{outcome="delivered"\} [1-9]', metrics)
    for name in SERVICES:
        assert "\nkitter_certificate_expiry_timestamp_seconds{" in scrape(token, name)[1]
    (group,) = YAML(typ="safe").load(CHART / "files/alerts.yaml")["groups"]
    for name in {name for rule in group["rules"] for name in re.findall(r"kitter_\w+", rule["expr"])}:
        assert f"\n{name}" in metrics


def test_a_version_of_the_set_up_comes_into_force_in_the_running_pods(deployed, engineer):
    deployed.node.stop("a-simulator")  # Its operator would start the next unit at once.
    pids = {name: deployed.node.processes[f"a-{name}"].pid for name in SERVICES}
    with Client.remote(engineer) as cell:
        if serial := cell.state.GetProgress(GetProgressRequest()).progress.serial:
            cell.state.Act(ActRequest(acted=OperatorActed(serial=serial, scrap="for a new set-up")))
        eventually(lambda: not cell.motion.GetRobot(GetRobotRequest()).request_id)
        layout = cell.setup.GetSetup(GetSetupRequest()).setup.layout
        layout.obstacles.add(name="post", centre_m=(0, 0.6, 0.1), size_m=(0.05, 0.05, 0.2))
        saved = cell.setup.SaveLayout(SaveLayoutRequest(layout=layout, based_on=1, author="ada"), timeout=180)
    assert (saved.version.changes, saved.lagging) == (["Added the obstacle post"], [])
    assert pids == {name: deployed.node.processes[f"a-{name}"].pid for name in SERVICES}
    deployed.node.start("a-simulator")
    eventually(deployed.is_healthy)


def test_the_services_find_nats_again_after_it_is_killed(deployed):
    deployed.node.stop("a-nats")
    eventually(lambda: not deployed.is_healthy())
    deployed.node.start("a-nats")
    eventually(deployed.is_healthy)
