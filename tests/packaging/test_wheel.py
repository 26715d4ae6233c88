"""The wheel, apart from the checkout. `make check-installs` also installs its dependencies afresh."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from kitter import installation

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
RECIPE = """
product: tiny
parts: {ball-bearing: {name: Bearing, quantity: 1}}
steps: [{id: press, text: Press the bearing in, parts: {ball-bearing: 1}}]
"""


@pytest.mark.whole_cell
def test_the_wheel_holds_every_file_and_builds_a_unit_outside_the_checkout(tmp_path):
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(site := tmp_path / "site")
    sources = ((path, ROOT / root) for root in ("libs", "services") for path in (ROOT / root).rglob("*.*"))
    assert packed == {str(path.relative_to(root)) for path, root in sources if "__pycache__" not in path.parts}

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        result = subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode()

    assert python("-c", "import kitter_motion; print(kitter_motion.__file__)").startswith(str(site))
    (tmp_path / "tiny.yaml").write_text(RECIPE)
    demo = ("demo", "--headless", "--units=1", "--recipe=tiny.yaml", "--json")
    score = json.loads(python("-c", "from kitter_cli.main import main; main()", *demo))
    assert (score["units_completed"], score["deliveries"] > 0, score["wrong_deliveries"]) == (1, True, 0)


@pytest.mark.parametrize(
    ("origin", "arguments"),
    [
        ({"url": "file:///my%20work/kitter", "dir_info": {"editable": True}}, "--editable '/my work/kitter[train]'"),
        ({"url": "file:///k.whl", "archive_info": {}}, "'kitter[train] @ file:///k.whl'"),
        (
            {"url": "file:///k", "vcs_info": {"vcs": "git", "commit_id": "ab12"}},
            "'kitter[train] @ git+file://localhost/k@ab12'",
        ),
        ({}, "'kitter[train]'"),
    ],
)
def test_an_extra_is_installed_from_where_kitter_came(origin, arguments, monkeypatch):
    monkeypatch.setattr(installation, "_origin", lambda: origin)
    assert installation.install_line("train").endswith(f" -m pip install {arguments}")
