"""Run each image's entry point with buildah, until its service is healthy. For `make check-images`, as root."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from kitter.access.identity import SERVICES
from kitter.client import AsyncClient
from kitter.home import Home
from kitter.launch.launcher import launch
from kitter.launch.ports import own_loopback_host, reserved_address
from kitter.settings import Settings
from kitter.upgrades.folders import model_folder
from kitter.vision.training.job import Job
from support.commands import eventually
from support.photos import marked_album
from support.services import until


def buildah(*arguments):
    return subprocess.run(["buildah", *arguments], capture_output=True, text=True, check=True).stdout.strip()


def entry_point(stack, target, *options):
    image = f"localhost/kitter-{target}:{os.environ['VERSION']}"
    config = json.loads(buildah("inspect", "--type", "image", image))["OCIv1"]["config"]
    assert config["User"] == "10001"
    container = buildah("from", "--pull-never", image)
    stack.callback(buildah, "rm", container)
    return ["buildah", "run", "--isolation", "chroot", *options, container, "--"], config["Entrypoint"]


@pytest.fixture
def data():
    folder = Path(tempfile.mkdtemp())
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize("service", [*SERVICES, "simulator"])
async def test_a_service_becomes_healthy_in_its_own_image(service, data):
    async with launch(Settings(home=data / "home"), ()) as runtime:
        with ExitStack() as stack:
            addresses = runtime.settings.addresses | {service: stack.enter_context(reserved_address())}
            settings = {"ADDRESSES": json.dumps(addresses), "CELL_FILE": "/data/cell.yaml"}
            settings["SCENARIO_FILE"] = "/data/scenario.json"
            options = [f"--volume={data}:/data", *(f"--env=KITTER_{name}={text}" for name, text in settings.items())]
            setup = ["python", "-m", "kitter_simulator.setup", own_loopback_host(), "/data"]
            for command in (["chown", "-R", "10001", data], entry_point(stack, "admin", *options)[0] + setup):
                await asyncio.to_thread(subprocess.run, command, check=True)
            run, command = entry_point(stack, service, *options)
            process = await asyncio.create_subprocess_exec(*run, *command, start_new_session=True)
            client = AsyncClient(addresses, runtime.home.secret(), "cell")

            async def is_healthy():
                assert process.returncode is None
                return await client.healthy(service)

            try:
                await until(is_healthy)
            finally:
                await client.close()
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGTERM)
                await process.wait()


@pytest.mark.parametrize(
    ("target", "script"),
    [
        ("admin", "kitter model pack /example-models/links --out m.tar && /bin/busybox cp m.tar n.tar"),
        ("train", "kitter model train --from-graph --steps 2 --out model && kitter model pack model --out m.tar"),
    ],
)
def test_a_command_image_does_its_job(target, script):
    with ExitStack() as stack:
        run, command = entry_point(stack, target)
        assert command == ["kitter"]
        subprocess.run([*run, "sh", "-c", script], check=True)


def test_the_trainer_teaches_a_part_in_its_own_image(data):
    (home := Home(data / "home")).create()
    album = marked_album(home, 3)
    job = Job.place(home, album, model_folder(Settings().detector_model), 0.01, {})
    subprocess.run(["chown", "-R", "10001", data], check=True)
    with ExitStack() as stack:
        run, command = entry_point(stack, "train", f"--volume={data}:/data")
        process = stack.enter_context(subprocess.Popen([*run, *command, "parts", "trainer"], start_new_session=True))
        stack.callback(os.killpg, process.pid, signal.SIGTERM)
        eventually(lambda: job.report().state not in ("waiting", "running"), within_s=300)
    assert job.report().state == "done", job.report().failure
