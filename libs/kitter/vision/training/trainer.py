"""Run a job in a process of its own, and end that process when the job is cancelled."""

import asyncio
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from filelock import AsyncFileLock

from kitter.errors import needing_extra
from kitter.home import Home
from kitter.launch.tether import tethered
from kitter.vision.training.job import Job, Report, is_held, jobs_folder

_LOOK_EVERY_S = 0.3


def require_train_extra() -> None:
    """Without importing it, since a serving process asks."""
    with needing_extra("train"):
        for name in ("torch", "timm", "onnx"):
            if find_spec(name) is None:
                raise ModuleNotFoundError(name=name)


def has_trainer(home: Home) -> bool:
    return is_held(_trainer_lock(home))


async def serve_jobs(home: Home) -> NoReturn:
    """Be a deployed cell's trainer. It shares the data folder with the archive service, and needs no network."""
    require_train_extra()
    home.create()
    jobs_folder(home).mkdir(exist_ok=True)
    async with AsyncFileLock(_trainer_lock(home)):
        while True:
            with suppress(FileNotFoundError):  # A newer job has taken this one's place.
                if (job := Job.newest(home)) and job.report().state == "waiting":
                    await run_job(job)
            await asyncio.sleep(_LOOK_EVERY_S)


async def run_job(job: Job) -> None:
    async with AsyncFileLock(job.lock):
        job.tell(Report(state="running"))
        with (job.folder / "output.log").open("wb") as output:
            process = await asyncio.create_subprocess_exec(
                *tethered(sys.executable, "-P", "-m", "kitter.vision.training", str(job.folder)),
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            while process.returncode is None and not job.is_cancelled:  # noqa: ASYNC110  The word comes as a file.
                await asyncio.sleep(_LOOK_EVERY_S)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def _trainer_lock(home: Home) -> Path:
    return jobs_folder(home) / "trainer.lock"
