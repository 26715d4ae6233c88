import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a folder's fixtures, such as a trained model, go to one worker."""
    for item in items:
        together = item.path.parent if item.path.with_name("conftest.py").exists() else item.path
        item.add_marker(pytest.mark.xdist_group(together.stem))
        if "deployed" in item.fixturenames:
            item.add_marker(pytest.mark.whole_cell)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the developer's own cell."""
    for name in [name for name in os.environ if name.startswith("KITTER_") and name != "KITTER_NATS_SERVER"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("KITTER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
