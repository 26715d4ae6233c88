"""Results go to standard output and progress to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, TextIO

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

last_said_s = 0.0
"""When something was last printed, on the monotonic clock."""


def print_result(text: str) -> None:
    _say(text, sys.stdout)


def print_json(document: object) -> None:
    print_result(json.dumps(document, ensure_ascii=False))


def tell(progress: str) -> None:
    _say(progress, sys.stderr)


def _say(text: str, stream: TextIO) -> None:
    global last_said_s
    last_said_s = time.monotonic()
    print(text, file=stream, flush=True)


@contextmanager
def progress_bar(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes how many are done. Outside a terminal, it prints a line at every tenth."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(what, total=total)

        def show(done: int) -> None:
            if not console.is_terminal and 10 * done // total > 10 * int(bar.tasks[0].completed) // total:
                tell(f"{done} of {total} {what}")
            bar.update(task, completed=done)

        yield show
