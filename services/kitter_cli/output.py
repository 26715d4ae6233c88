"""Results go to standard output and progress to standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def print_result(text: str) -> None:
    print(text, flush=True)


def print_json(document: object) -> None:
    print_result(json.dumps(document, ensure_ascii=False))


def tell(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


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
