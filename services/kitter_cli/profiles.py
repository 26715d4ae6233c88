"""Give `--cell PROFILE` to every command that uses a running cell."""

import os
from collections.abc import Iterator
from fnmatch import fnmatch
from typing import Any

import typer
from typer.core import TyperGroup

_USING_A_CELL = (
    "backup",
    "camera *",
    "doctor",
    "graph *",
    "habits erase",
    "model gate",
    "model revert",
    "model serving",
    "model swap",
    "model train",
    "motion *",
    "orders *",
    "parts teach-place",
    "recipe *",
    "record",
    "refill",
    "review *",
    "setup *",
    "status",
    "unit *",
    *(f"task {name}" for name in ("draft", "enrich", "history", "import", "run")),
)
_NEVER = ("camera board", "graph align", "motion plan", "recipe import", "recipe learn")


def add_cell_options(group: TyperGroup) -> None:
    help_text = "Use a deployed cell, over TLS, with this file from `kitter access add`."
    declared = typer.Option(None, "--cell", metavar="PROFILE", help=help_text, expose_value=False, callback=_choose)
    carrier = typer.Typer(add_completion=False)

    @carrier.command()
    def with_only_that_option(cell: str | None = declared) -> None: ...

    (option,) = typer.main.get_command(carrier).params
    for name, command in commands_in(group):
        if name not in _NEVER and any(fnmatch(name, pattern) for pattern in _USING_A_CELL):
            command.params.append(option)


def commands_in(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if isinstance(command, TyperGroup):
            yield from commands_in(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def _choose(profile: str | None) -> None:
    if profile:
        os.environ["KITTER_PROFILE"] = profile
