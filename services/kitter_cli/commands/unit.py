"""`kitter unit`: what the operator's screen and tools can do, from a terminal or a script."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from kitter.errors import Refused
from kitter_cli.output import JsonOption, print_json, print_result

if TYPE_CHECKING:
    from kitter.v1.state_pb2 import Progress

app = typer.Typer(help="Start a unit, follow it and speak for its operator.", no_args_is_help=True)

Anyway = Annotated[bool, typer.Option("--anyway", help="Although it breaks the recipe. It is recorded as a mistake.")]


@app.command()
def start(
    product: Annotated[str, typer.Argument(help="By default, the one that the serial or the work orders say.")] = "",
    serial: Annotated[str, typer.Option(help="That of a finished unit begins its rework.")] = "",
    order: str = "",
    operator: Annotated[str, typer.Option(help="Their name or badge.")] = "",
    half_built: Annotated[bool, typer.Option("--half-built", help="It lies on the fixture, partly built.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Begin a unit."""
    from kitter.client import Client
    from kitter.v1.state_pb2 import StartUnitRequest

    request = StartUnitRequest(product=product, serial=serial, order=order, operator=operator, half_built=half_built)
    with Client.local() as cell:
        _print(cell.state.StartUnit(request, timeout=60).progress, as_json=as_json)


@app.command()
def show(as_json: JsonOption = False) -> None:
    """Show the steps, what is withheld and any mistake."""
    from kitter.client import Client
    from kitter.v1.state_pb2 import GetProgressRequest

    with Client.local() as cell:
        _print(cell.state.GetProgress(GetProgressRequest()).progress, as_json=as_json)


@app.command()
def done(step: str, anyway: Anyway = False, as_json: JsonOption = False) -> None:
    """Say that a step is complete."""
    _act(as_json, done=step, anyway=anyway)


@app.command()
def skip(step: str, anyway: Anyway = False, as_json: JsonOption = False) -> None:
    """Leave a step out."""
    _act(as_json, skip=step, anyway=anyway)


@app.command()
def undo(step: str, as_json: JsonOption = False) -> None:
    """Open a step again, with the complete steps that come after it."""
    _act(as_json, undo=step)


@app.command()
def bring(step: str, as_json: JsonOption = False) -> None:
    """Ask for a step's parts, when none of them is at hand."""
    _act(as_json, bring=step)


@app.command()
def reject(slot: str, as_json: JsonOption = False) -> None:
    """Say that the part in a slot is wrong or damaged, before taking it away."""
    _act(as_json, reject=slot)


@app.command()
def confirm(
    steps: Annotated[list[str] | None, typer.Argument(help="The complete steps. By default, those proposed.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Say how far a half-built unit is."""
    _act(as_json, progress={"ids": steps} if steps else _progress().proposed)


@app.command()
def pause(as_json: JsonOption = False) -> None:
    """Fetch and conclude nothing until `resume`. A move under way is finished."""
    _act(as_json, paused=True)


@app.command()
def resume(as_json: JsonOption = False) -> None:
    """Go on with a paused unit."""
    _act(as_json, paused=False)


@app.command()
def operator(name: str, as_json: JsonOption = False) -> None:
    """Hand the unit over to the operator with this name or badge."""
    _act(as_json, operator=name)


@app.command()
def finish(as_json: JsonOption = False) -> None:
    """End a rework, or a unit of which only optional steps are open."""
    _act(as_json, finish=True)


@app.command()
def scrap(reason: str, as_json: JsonOption = False) -> None:
    """End the unit as it is, and keep its record."""
    _act(as_json, scrap=reason)


@app.command(context_settings={"ignore_unknown_options": True})  # A value may begin with a minus.
def measure(
    quantity: str,
    value: float,
    unit: Annotated[str, typer.Argument()] = "",
    step: Annotated[str, typer.Option(help="By default, the next that waits for this quantity.")] = "",
    tool: Annotated[str, typer.Option(help="For the record.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Report a value, as a torque tool or a gauge does. Exits with 1 if it is outside its limits."""
    from kitter.client import Client
    from kitter.v1.events_pb2 import Measured
    from kitter.v1.state_pb2 import ReportValueRequest

    measured = Measured(quantity=quantity, value=value, unit=unit, step=step, tool=tool)
    with Client.local() as cell:
        answer = cell.state.ReportValue(ReportValueRequest(measured=measured))
    if as_json:
        print_json({"step": answer.step, "within_limits": answer.within_limits})
    else:
        print_result(f"{answer.step}: {'within' if answer.within_limits else 'OUTSIDE'} its limits")
    if not answer.within_limits:
        raise typer.Exit(1)


@app.command()
def watch(
    after: Annotated[
        int | None, typer.Option(min=0, max=2**63, help="The position of the last unit seen; 0 for all.")
    ] = None,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print each unit as it is finished or scrapped, until Ctrl-C."""
    from itertools import islice

    from kitter.client import Client
    from kitter.runtime.channels import stream_errors
    from kitter.v1.state_pb2 import WatchUnitsRequest
    from kitter_cli.unit_output import unit_document, unit_words

    with Client.local() as cell, stream_errors("state"):
        for ended in islice(cell.state.WatchUnits(WatchUnitsRequest(after_position=after)), count):
            record = unit_document(ended.unit)
            print_json({"position": ended.position, **record}) if as_json else print_result(unit_words(record))


def _progress() -> "Progress":
    from kitter.client import Client
    from kitter.v1.state_pb2 import GetProgressRequest

    with Client.local() as cell:
        progress = cell.state.GetProgress(GetProgressRequest()).progress
    if not progress.serial:
        raise Refused("no unit is under way")
    return progress


def _act(as_json: bool, **action: Any) -> None:
    from kitter.client import Client
    from kitter.v1.events_pb2 import OperatorActed
    from kitter.v1.state_pb2 import ActRequest

    acted = OperatorActed(serial=_progress().serial, **action)
    with Client.local() as cell:
        _print(cell.state.Act(ActRequest(acted=acted)).progress, as_json=as_json)


def _print(progress: "Progress", *, as_json: bool) -> None:
    from kitter_cli.output_messages import message_document
    from kitter_cli.unit_output import progress_words

    print_json(message_document(progress)) if as_json else print_result(progress_words(progress))
