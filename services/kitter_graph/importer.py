"""Read uploaded documents in a child process, so that no document can stall or exhaust the service."""

import asyncio
import os
import sys
from subprocess import PIPE
from tempfile import TemporaryDirectory

from kitter.errors import BadInput, KitterError, Refused
from kitter.files.given import IMPORT_S
from kitter.launch.tether import tethered
from kitter.v1.drafts_pb2 import ImportJob, ImportResult


class Importer:
    def __init__(self, limit_s: float = IMPORT_S) -> None:
        self._limit_s = limit_s
        self._busy = asyncio.Lock()

    async def run(self, job: ImportJob) -> ImportResult:
        if self._busy.locked():
            raise Refused("other documents are being imported; try again when that has ended")
        async with self._busy:
            try:
                result = await asyncio.wait_for(_in_child(job), self._limit_s)
            except TimeoutError:
                limit = f"the documents were not read within the limit of {self._limit_s:g} s"
                raise BadInput(f"{limit}; import one assembly at a time") from None
        if result.refusal:
            raise BadInput(result.refusal)
        return result


async def _in_child(job: ImportJob) -> ImportResult:
    with TemporaryDirectory(prefix="kitter-") as folder:  # The child's own files go with it, also if it is killed.
        child = await asyncio.create_subprocess_exec(
            *tethered(sys.executable, "-P", "-m", "kitter.manuals.job"),
            stdin=PIPE,
            stdout=PIPE,
            env={**os.environ, "TMPDIR": folder, "OPENBLAS_NUM_THREADS": "1"},
        )
        try:
            answer, _ = await child.communicate(job.SerializeToString())
        finally:
            if child.returncode is None:
                child.kill()
                await child.wait()
    if child.returncode:
        raise KitterError("the documents could not be read; the graph service's log has the cause")
    return ImportResult.FromString(answer)
