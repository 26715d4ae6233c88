"""Every example of docs/api.md, taken from the page."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support.manual import examples
from support.services import running
from support.tools import tool

LOCAL_PYTHON, REMOTE_PYTHON = examples("api.md", "python")
LOCAL_SHELL, REMOTE_SHELL = examples("api.md", "sh")


def run(program, script, folder, **variables):
    path = os.pathsep.join(map(str, (Path(sys.executable).parent, Path(tool("grpcurl")).parent, os.environ["PATH"])))
    environment = os.environ | {"PATH": path} | variables
    result = subprocess.run([*program, script], cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


async def test_on_loopback(own_home, tmp_path):
    async with running(own_home, "graph"):
        printed = await asyncio.to_thread(run, ["sh", "-ec"], LOCAL_SHELL, tmp_path)
    methods, brace, recipe = printed.partition("{")
    assert "kitter.v1.GraphService.GetRecipe" in methods
    assert json.loads(brace + recipe)["recipe"]["product"] == "gearbox"


def test_over_tls(deployed, engineer, tmp_path):
    shutil.copy(engineer, tmp_path / "anna.pem")
    assert re.fullmatch(r"\S* \[.*\]\n", run(["python", "-c"], LOCAL_PYTHON, tmp_path, KITTER_PROFILE="anna.pem"))
    assert re.fullmatch(r"\S+ [1-9]\d* steps\n", run(["python", "-c"], REMOTE_PYTHON, tmp_path))
    robot = json.loads(run(["sh", "-ec"], REMOTE_SHELL, tmp_path, NODE=deployed.node.address_of["a-motion"]))
    assert len(robot["arm"]["joints_rad"]) == 6
