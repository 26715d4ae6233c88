"""The alert rules, in promtool on made-up series and in a real Prometheus on a running cell."""

import asyncio
import json
import re
import subprocess
import urllib.parse
import urllib.request
from contextlib import ExitStack, suppress

from ruamel.yaml import YAML

from kitter.client import Client
from kitter.errors import KitterError
from kitter.launch.ports import reserved_address
from kitter.launch.tether import tethered
from kitter.v1.graph_pb2 import ListProductsRequest
from support.commands import eventually
from support.kubernetes import CHART, ROOT
from support.manual import examples
from support.services import running
from support.tools import tool

RULES_FILE = CHART / "files" / "alerts.yaml"
RULES = {rule["alert"]: rule for group in YAML(typ="safe").load(RULES_FILE)["groups"] for rule in group["rules"]}
SERIES = {
    "KitterServiceDown": ("kitter_ready", "1+0x40", "0+0x40"),
    "KitterEventNotHandled": ("kitter_alarms_total", "3+0x40", "0+0x30 1+0x10"),
    "KitterRobotHeld": ("kitter_robot_held", "0+0x30 1+0x10", "1+0x40"),
    "KitterDeliveriesFail": ('kitter_moves_total,outcome="failed"', "0+0x30 2+0x10", "0+1x40"),
    "KitterCallsFail": ('kitter_calls_total,status="UNKNOWN"', "9+0x40", "0+1x40"),
    "KitterLogFilling": ("kitter_log_fill_ratio", "0.75+0x40", "0.9+0x40"),
    "KitterPicturesFilling": ("kitter_cited_frames_fill_ratio", "0.5+0x40", "0.9+0x40"),
    "KitterDiskFilling": ("kitter_disk_free_bytes", "9000000000+0x40", "1000000000+0x40"),
    "KitterCertificateExpires": ("kitter_certificate_expiry_timestamp_seconds", "9000000+0x40", "90000+0x40"),
}
"""For each alert a series, with its values minute by minute in a sound cell and in a troubled one."""


def test_each_alert_fires_for_a_troubled_cell_and_not_for_a_sound_one(tmp_path):
    def case(alert):
        series, *values = SERIES[alert]
        name, _, labels = series.partition(",")
        given = [
            {"series": f'{name}{{cell="{cell}",service="state",{labels}}}', "values": each}
            for cell, each in zip(("sound", "troubled"), values, strict=True)
        ]
        firing = 'count by (alertname, cell) (ALERTS{alertstate="firing"})'
        expected = [{"labels": f'{{alertname="{alert}",cell="troubled"}}', "value": 1}]
        asked = [{"expr": firing, "eval_time": "40m", "exp_samples": expected}]
        return {"interval": "1m", "input_series": given, "promql_expr_test": asked}

    (tests := tmp_path / "tests.yaml").write_text(
        json.dumps({"rule_files": [str(RULES_FILE)], "tests": list(map(case, RULES))})
    )
    for arguments in (("check", "rules", RULES_FILE), ("test", "rules", tests)):
        result = subprocess.run([tool("promtool"), *arguments], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr


async def test_prometheus_as_the_manual_sets_it_up_finds_what_the_alerts_ask_for(own_home, tmp_path):
    (example,) = (each for each in examples("operating.md", "yaml") if "scrape_configs" in each)
    config = example.replace("DATA_FOLDER", str(own_home)).replace("charts/", f"{ROOT}/charts/")
    (tmp_path / "prometheus.yml").write_text("global: {scrape_interval: 250ms, evaluation_interval: 250ms}\n" + config)
    async with running(own_home, "graph", "archive") as runtime:
        with ExitStack() as stack:
            address = stack.enter_context(reserved_address())
            files = ("--config.file=prometheus.yml", "--storage.tsdb.path=data")
            command = tethered(tool("prometheus"), *files, f"--web.listen-address={address}", "--log.level=error")
            prometheus = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))  # noqa: ASYNC220
            stack.callback(prometheus.kill)
            await asyncio.to_thread(watch, address, runtime.settings.addresses)


def watch(prometheus, addresses):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def found(query):
        with (
            suppress(OSError),
            opener.open(f"http://{prometheus}/api/v1/query?query={urllib.parse.quote(query)}") as page,
        ):
            return [each["metric"] for each in json.load(page)["data"]["result"]]

    def alerts_after_a_call_with_a_wrong_secret():
        with Client(addresses, "wrong", "cell") as stranger, suppress(KitterError):
            stranger.graph.ListProducts(ListProductsRequest())
        return found('ALERTS{alertname="KitterCallsFail"}')

    (alert,) = eventually(alerts_after_a_call_with_a_wrong_secret)
    assert (alert["cell"], alert["service"]) == ("cell", "graph")
    selectors = {each for rule in RULES.values() for each in re.findall(r"(?:kitter_\w+|up)(?:\{.*?\})?", rule["expr"])}
    for selector in selectors - {"kitter_certificate_expiry_timestamp_seconds"}:  # Only a deployed cell has one.
        eventually(lambda selector=selector: found(selector))
