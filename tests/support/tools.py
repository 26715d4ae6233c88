"""Helm, the Kubernetes API server and other programs, which are fetched once into the user's cache."""

import hashlib
import shutil
import subprocess
from functools import cache

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from kitter.launch.nats_binary import fetch_from_debian

PACKAGES = ("docker-compose", "etcd", "grpcurl", "kubernetes-helm=4", "kubernetes-server=1.34")
FROM_DEBIAN = ("prometheus", "promtool")


@cache
def tool(name):
    folder = (
        user_cache_path("kitter", ensure_exists=True)
        / f"tools-{hashlib.sha256(str(PACKAGES).encode()).hexdigest()[:8]}"
    )
    with FileLock(f"{folder}.lock"):
        if not (folder / "complete").exists():
            if not shutil.which("micromamba"):
                pytest.fail("The deployment's tests need micromamba on PATH", pytrace=False)
            create = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge"]
            subprocess.run([*create, *PACKAGES], check=True)
            (folder / "complete").touch()
        if name in FROM_DEBIAN and not (folder / "bin" / name).exists():
            (partial := folder / "partial").write_bytes(fetch_from_debian(name))
            partial.chmod(0o755)
            partial.rename(folder / "bin" / name)
    return str(folder / "bin" / name)
