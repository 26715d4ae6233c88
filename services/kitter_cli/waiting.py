"""Let a command that has been silent for two seconds say that it is still at work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch

from typer.core import TyperGroup

from kitter_cli import output
from kitter_cli.profiles import commands_in

FIRST_S = 2.0
AGAIN_S = 10.0
_WITHOUT_A_BAR = (
    *("backup", "calibrate", "doctor", "record", "restore", "habits predict", "parts detect", "parts evaluate"),
    *("extractor *", "graph *", "model *", "orders *", "review *"),
    *(f"recipe {name}" for name in ("check", "complete", "derive", "export", "import", "release")),
    *(f"task {name}" for name in ("enrich", "history", "import", "train")),
)
"""The commands that may take long, but neither draw a progress bar, nor wait for a person, nor run until stopped."""


def add_signs_of_life(group: TyperGroup) -> None:
    for name, command in commands_in(group):
        if any(fnmatch(name, pattern) for pattern in _WITHOUT_A_BAR):
            command.callback = _signs_of_life(name)(command.callback)


@contextmanager
def _signs_of_life(name: str) -> Iterator[None]:
    started_s, ended = time.monotonic(), threading.Event()

    def watch() -> None:
        patience_s = FIRST_S
        while not ended.wait(0.2):
            if (now_s := time.monotonic()) - max(started_s, output.last_said_s) >= patience_s:
                output.tell(f"{name}: still working, after {now_s - started_s:.0f} s")
                patience_s = AGAIN_S

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
