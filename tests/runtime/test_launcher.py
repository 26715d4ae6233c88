import hashlib
import io
import platform
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from kitter.errors import BadInput, Refused, Unavailable
from kitter.home import Home
from kitter.launch.nats_binary import RELEASE, fetch_from_makers, find_nats_server
from support.commands import kitter
from support.services import running


async def test_a_data_folder_has_one_cell_and_two_folders_run_side_by_side(own_home, tmp_path):
    async with running(own_home) as first, running(tmp_path / 'other "home" é') as second:
        assert first.home.secret() != second.home.secret()
        with pytest.raises(Refused, match="already running"):
            async with running(own_home):
                pass


async def test_a_service_that_cannot_start_ends_the_launch_with_its_cause(own_home, tmp_path, monkeypatch):
    monkeypatch.setenv("KITTER_TEMPLATES", str(tmp_path))
    with pytest.raises(Unavailable, match=r"transfer .* holds no template"):
        async with running(own_home, "transfer"):
            pass


def test_the_demo_never_touches_a_real_cells_folder(own_home):
    home = Home(own_home)
    home.create()
    home.claim("real")
    assert "holds a real cell's records" in kitter("demo", "--headless", code=2).stderr
    assert not home.graph.exists()


def test_a_server_that_is_too_old_is_refused(tmp_path):
    old = tmp_path / "nats-server"
    old.write_text("#!/bin/sh\necho 'nats-server: v2.9.10'\n")
    old.chmod(0o755)
    with pytest.raises(BadInput, match=r"2\.10\.23 or later"):
        find_nats_server(old)


def test_the_makers_release_is_checked_against_its_hash(tmp_path):
    name = f"nats-server-{RELEASE}-linux-{'arm64' if platform.machine() == 'aarch64' else 'amd64'}"
    (tmp_path / RELEASE).mkdir()
    archive, sums = tmp_path / RELEASE / f"{name}.tar.gz", tmp_path / RELEASE / "SHA256SUMS"
    with tarfile.open(archive, "w:gz") as files:
        entry = tarfile.TarInfo(f"{name}/nats-server")
        entry.size = len(b"program")
        files.addfile(entry, io.BytesIO(b"program"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        sums.write_text(f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n")
        assert fetch_from_makers(url) == b"program"
        sums.write_text(f"{'0' * 64}  {archive.name}\n")
        with pytest.raises(Unavailable, match="does not match"):
            fetch_from_makers(url)
        server.shutdown()
