"""Assemble the commands, and turn kitter's errors into messages and exit codes."""

import io
import sys
from typing import cast

import typer

from kitter.errors import BadInput, KitterError
from kitter_cli.commands import (
    access,
    backups,
    calibration,
    extractor,
    graph,
    habits,
    model,
    motion,
    operation,
    orders,
    parts,
    recipe,
    recordings,
    review,
    setup,
    simulation,
    status,
    task,
    upgrades,
)
from kitter_cli.output import tell
from kitter_cli.profiles import add_cell_options
from kitter_cli.waiting import add_signs_of_life

app = typer.Typer(
    help="An assembly cell in which a person builds and a UR5 brings the parts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (simulation, operation, status, orders, recordings, backups, calibration):
    app.add_typer(commands.app)
app.add_typer(recipe.app, name="recipe")
app.add_typer(graph.app, name="graph")
app.add_typer(review.app, name="review")
model.app.add_typer(upgrades.app)
app.add_typer(model.app, name="model")
app.add_typer(extractor.app, name="extractor")
app.add_typer(parts.app, name="parts")
app.add_typer(habits.app, name="habits")
app.add_typer(task.app, name="task")
app.add_typer(motion.app, name="motion")
app.add_typer(setup.app, name="setup")
app.add_typer(access.app, name="access")


def main() -> None:
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")  # Results are data, whatever the locale.
    commands = typer.main.get_group(app)
    add_cell_options(commands)
    add_signs_of_life(commands)
    try:
        commands()
    except KitterError as error:
        tell(f"kitter: {error}")
        sys.exit(2 if isinstance(error, BadInput) else 1)
