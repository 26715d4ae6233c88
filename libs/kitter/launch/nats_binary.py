"""Find a nats-server that is new enough, or fetch one into the user's cache."""

import hashlib
import io
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
import urllib.request
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from kitter.errors import BadInput, Unavailable
from kitter.files.text import replacing

OLDEST = (2, 10, 23)
"""Older servers can lose acknowledged events when they crash."""

RELEASE = "v2.10.27"
RELEASES_URL = "https://github.com/nats-io/nats-server/releases/download"
_DEBIAN_SUITE = "trixie"
_DEBIAN_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_ADVICE = "Put nats-server 2.10.23 or later on PATH, or name it in KITTER_NATS_SERVER."


def cached_path() -> Path:
    return user_cache_path("kitter") / "nats-server"


def version_of(binary: Path) -> tuple[int, ...]:
    """Empty for a file that is not a working nats-server."""
    try:
        printed = subprocess.run([binary, "--version"], capture_output=True, text=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    match = re.search(r"nats-server: v(\d+)\.(\d+)\.(\d+)", printed)
    return tuple(map(int, match.groups())) if match else ()


def find_nats_server(setting: Path | None) -> Path | None:
    if setting is not None:
        if version_of(setting.absolute()) < OLDEST:
            raise BadInput(f"KITTER_NATS_SERVER: {setting} is not nats-server 2.10.23 or later")
        return setting.absolute()
    candidates = [Path(found) for found in (shutil.which("nats-server"), cached_path()) if found]
    return next((binary for binary in candidates if version_of(binary) >= OLDEST), None)


def ensure_nats_server(setting: Path | None) -> Path:
    """Debian's own build on Debian, and the makers' release on any other Linux."""
    if found := find_nats_server(setting):
        return found
    target = cached_path()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if version_of(target) < OLDEST:
            on_debian = platform.freedesktop_os_release()["ID"] == "debian"
            program = fetch_from_debian() if on_debian else fetch_from_makers(RELEASES_URL)
            with replacing(target) as file:
                file.write(program)
            target.chmod(0o755)
    return target


def fetch_from_debian(name: str = "nats-server") -> bytes:
    """Download Debian 13's package from this machine's own mirror, with an apt state of its own. apt checks it."""
    with tempfile.TemporaryDirectory() as scratch:

        def run(*command: str) -> str:
            result = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
            if result.returncode:
                raise Unavailable(f"{name} could not be fetched from Debian: {result.stderr.strip()}\n{_ADVICE}")
            return result.stdout

        listed = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", "Component: main")
        mirror = next((uri for uri in listed.split() if uri.rstrip("/").endswith(("/debian", "/debian.list"))), None)
        if mirror is None:
            raise Unavailable(f"apt has no Debian mirror to fetch {name} from. {_ADVICE}")
        Path(scratch, "lists", "partial").mkdir(parents=True)
        Path(scratch, "sources.list").write_text(f"deb [signed-by={_DEBIAN_KEYRING}] {mirror} {_DEBIAN_SUITE} main\n")
        own_state = {
            "Dir::Etc::SourceList": f"{scratch}/sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": f"{scratch}/lists",
            "Dir::Cache": scratch,
            "Acquire::Languages": "none",
        }
        apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in own_state.items())]
        run(*apt, "update", "--error-on=any")
        run(*apt, "download", name)
        run("dpkg", "-x", str(next(Path(scratch).glob("*.deb"))), "package")
        return next(Path(scratch).glob(f"package/usr/*bin/{name}")).read_bytes()


def fetch_from_makers(releases_url: str) -> bytes:
    """Download the makers' release, and check it against the hash that they publish with it."""
    machine = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    name = f"nats-server-{RELEASE}-linux-{machine}"
    archive = _download(f"{releases_url}/{RELEASE}/{name}.tar.gz")
    published = _download(f"{releases_url}/{RELEASE}/SHA256SUMS").decode().splitlines()
    if [hashlib.sha256(archive).hexdigest(), f"{name}.tar.gz"] not in (line.split() for line in published):
        raise Unavailable(f"{name}.tar.gz does not match its published hash. {_ADVICE}")
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        program = files.extractfile(f"{name}/nats-server")
        assert program is not None
        return program.read()


def _download(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return bytes(response.read())
    except OSError as error:
        raise Unavailable(f"{url} could not be fetched: {error}. {_ADVICE}") from error
