import re
import subprocess
from itertools import product

import pytest
from ruamel.yaml import YAML

from kitter.access.identity import SERVICES
from kitter.upgrades.kinds import KINDS
from support.kubernetes import CHART, ROOT, helm
from support.tools import tool

ROBOT = "192.0.2.20"


def rendered(*options):
    return [each for each in YAML(typ="safe").load_all(helm("template", "a", CHART, *options).stdout) if each]


def of_kind(kind, objects):
    return {each["metadata"]["name"]: each["spec"] for each in objects if each["kind"] == kind}


@pytest.fixture
def real(tmp_path):
    (tmp_path / "cell.yaml").write_text(f"robot: {{address: {ROBOT}}}")
    return ["--values", ROOT / "deploy/real.yaml", "--set-file", f"cell.files.cell\\.yaml={tmp_path / 'cell.yaml'}"]


def test_every_pod_is_locked_down_and_every_workload_is_probed():
    objects = rendered(
        "--values", ROOT / "deploy/simulated.yaml", "--set", "models.links=localhost/m:1,monitoring.enabled=true"
    )
    workloads = of_kind("StatefulSet", objects)
    assert set(workloads) == {f"a-{name}" for name in (*SERVICES, "simulator", "admin", "train", "nats", "neo4j")}
    for workload in workloads.values():
        assert workload["replicas"] == 1
        assert {"readinessProbe", "livenessProbe"} <= set(workload["template"]["spec"]["containers"][0])
    for name, owner in (workloads | of_kind("Job", objects)).items():
        pod = owner["template"]["spec"]
        assert pod["securityContext"]["runAsNonRoot"]
        for container in (*pod.get("initContainers", ()), *pod["containers"]):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["limits"]["memory"]
        assert ("authority" in [each["name"] for each in pod["containers"][0]["volumeMounts"]]) == (name == "a-admin")


def test_each_kind_of_model_has_a_value_that_is_gated_and_then_swapped_in():
    jobs = of_kind("Job", rendered("--set", ",".join(f"models.{kind}=localhost/{kind}:1" for kind in KINDS)))
    for kind, action in product(KINDS, ("gate", "swap")):
        pod = jobs[f"a-{kind}-{action}"]["template"]["spec"]
        assert pod["initContainers"][-1]["image"] == f"localhost/{kind}:1"
        assert pod["containers"][0]["command"][:5] == ["kitter", "model", action, "/tmp/model", f"--kind={kind}"]


def test_only_motion_reaches_a_real_robot(real):
    objects = rendered(*real)
    assert "a-simulator" not in of_kind("StatefulSet", objects)
    rules = [(name, rule) for name, spec in of_kind("NetworkPolicy", objects).items() for rule in spec["egress"] or ()]
    assert all(rule["to"] for _, rule in rules)
    outside = {(name, peer["ipBlock"]["cidr"]) for name, rule in rules for peer in rule["to"] if "ipBlock" in peer}
    assert outside == {("a-motion", f"{ROBOT}/32"), ("a-perception", "192.0.2.31/32")}


def test_external_servers_replace_the_bundled_ones(real):
    values = (
        "nats.address=nats.plant:4222,nats.peers[0].ipBlock.cidr=192.0.2.0/24,authority.existingSecret=plant,"
        "neo4j.url=bolt://db.plant,neo4j.peers[0].ipBlock.cidr=192.0.2.0/24,neo4j.existingSecret=db"
    )
    objects = rendered(*real, "--set", values)
    assert not {"a-nats", "a-neo4j", "a-authority"} & {each["metadata"]["name"] for each in objects}
    assert [rule["ports"] for rule in of_kind("NetworkPolicy", objects)["a-graph"]["egress"]] == [
        [{"port": 4222}],
        [{"port": 7687}],
    ]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("cell.kind=real", "robot.address"),
        ("cell.kind=Real", "must be one of"),
        ("modles.links=x", "modles"),
        ("firstPort=70000", "maximum"),
        ("neo4j.url=bolt://db.plant", "a simulated cell takes neither"),
        ("nats.address=nats.plant:4222", "nats.peers"),
    ],
)
def test_values_that_make_no_cell_are_refused(values, cause):
    assert cause in helm("template", "a", CHART, "--set", values, code=1).stderr


def test_compose_and_the_dockerfile_have_every_service():
    config = subprocess.run([tool("docker-compose"), "config"], cwd=ROOT, capture_output=True, text=True, check=True)
    services = YAML(typ="safe").load(config.stdout)["services"]
    assert set(services) == {*SERVICES, "simulator", "nats", "neo4j", "setup"}
    for name in (*SERVICES, "simulator"):
        assert services[name]["build"]["target"] == name
        assert f'USER 10001\nENTRYPOINT ["kitter", "serve", "{name}"]' in (ROOT / "Dockerfile").read_text()


def test_the_network_policies_let_each_service_make_the_calls_that_its_code_has():
    policies = of_kind("NetworkPolicy", rendered())
    for service in (*SERVICES, "simulator"):
        code = "".join(path.read_text() for path in (ROOT / "services" / f"kitter_{service}").rglob("*.py"))
        called = set(re.findall(rf"client\.({'|'.join(SERVICES)})\b", code.replace("client.setup", "client.state")))
        peers = [
            peer["podSelector"]["matchLabels"] for rule in policies[f"a-{service}"]["egress"] for peer in rule["to"]
        ]
        assert called <= {peer["app.kubernetes.io/component"] for peer in peers}, service
