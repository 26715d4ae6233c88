import pytest

from support.commands import kitter_json
from support.toy_builds import history


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits")
    (folder / "builds.csv").write_text(history(60))
    assert kitter_json("habits", "train", folder / "builds.csv", "--out", folder / "model")["builds"] == 60
    return folder / "model"
