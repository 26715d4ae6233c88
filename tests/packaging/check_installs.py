"""Install kitter as a user would, into a fresh environment, and run the demo. For `make check-installs`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, folder):
    return subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_builds_a_unit(source, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    pip, kitter = (tmp_path / "venv" / "bin" / name for name in ("pip", "kitter"))
    url = f"git+file://localhost{ROOT}"
    if source == "wheel":
        subprocess.run([pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        url = next(tmp_path.glob("*.whl")).as_uri()
    subprocess.run([pip, "install", "--quiet", f"kitter[demo] @ {url}"], check=True)

    demo = run(kitter, "demo", "--headless", "--units=1", "--json", folder=tmp_path)
    assert demo.returncode == 0, demo.stderr
    assert json.loads(demo.stdout)["units_completed"] == 1
    assert f"kitter[train] @ {url}" in run(kitter, "model", "train", "--from-graph", "--out=m", folder=tmp_path).stderr
