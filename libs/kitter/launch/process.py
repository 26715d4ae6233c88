"""Keep one child process running."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from kitter.errors import BadInput, Unavailable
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
        """Restart it whenever it ends, and stop it when cancelled. Gives up only on one that has never stayed up."""
        short_lives, has_stayed_up = 0, False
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
                with suppress(OSError, BadInput):  # A full disk may leave the record of processes stale.
                    started()
                code = await process.wait()
            finally:
                await _stop(process)
            was_short = time.monotonic() - started_s < _SHORT_LIFE_S
            has_stayed_up |= not was_short
            short_lives = short_lives + 1 if was_short and code >= 0 else 0
            if short_lives == _MOST_SHORT_LIVES and not has_stayed_up:
                raise Unavailable(f"{self.name} keeps ending with code {code}: {self.last_words()}")
            await asyncio.sleep(0.2 if short_lives < _MOST_SHORT_LIVES else 1)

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
