"""Keep one child process running."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from kitter.errors import Unavailable
from kitter.launch.tether import tethered

_SHORT_LIFE_S = 5.0
_MOST_SHORT_LIVES = 5
_GRACE_S = 3.0


@dataclass
class Supervised:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str]
    output: Path
    pid: int = 0

    async def keep_running(self, started: Callable[[], None]) -> NoReturn:
        """Restart it whenever it ends, and stop it when cancelled. Gives up on one that cannot stay up."""
        short_lives = 0
        while True:
            with self.output.open("ab") as output:
                process = await asyncio.create_subprocess_exec(
                    *tethered(*self.command),
                    env=self.environment,
                    stdin=asyncio.subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,  # Ctrl-C reaches the launcher alone, which stops things in order.
                )
            started_s = time.monotonic()
            try:
                self.pid = process.pid
                started()
                code = await process.wait()
            finally:
                await _stop(process)
            failed_by_itself = code >= 0 and time.monotonic() - started_s < _SHORT_LIFE_S
            short_lives = short_lives + 1 if failed_by_itself else 0
            if short_lives == _MOST_SHORT_LIVES:
                raise Unavailable(f"{self.name} keeps ending with code {code}: {self.last_words()}")
            await asyncio.sleep(0.2)

    def last_words(self) -> str:
        lines = self.output.read_text(errors="replace").splitlines()
        return f"{lines[-1] if lines else 'it printed nothing'} (see {self.output})"


async def _stop(process: asyncio.subprocess.Process) -> None:
    try:
        with suppress(ProcessLookupError, TimeoutError):
            process.terminate()
            await asyncio.wait_for(process.wait(), _GRACE_S)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
