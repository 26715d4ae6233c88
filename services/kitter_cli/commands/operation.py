"""`kitter up`, `refill`, `serve` and `doctor`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import BadInput, unknown_name
from kitter_cli.output import JsonOption, print_json, print_result, tell

app = typer.Typer()

Config = Annotated[Path | None, typer.Option(metavar="CELL.yaml", help="The cell file, in place of KITTER_CELL_FILE.")]


@app.command()
def up(
    config: Config = None,
    no_robot: Annotated[bool, typer.Option("--no-robot", help="A person fetches the parts; nothing moves.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Run the cell on its real devices, until Ctrl-C. The robot stays held until a person resumes it."""
    from kitter.progress.phrases import describe
    from kitter.robot.by_hand import Scorer
    from kitter.settings import read_settings
    from kitter.v1.events_pb2 import Event
    from kitter_cli.cells import run_to_end
    from kitter_cli.real_cell import checked_cell, run_cell

    def ready(console_url: str) -> None:
        (tell if as_json else print_result)(f"The cell is ready. Console: {console_url}")

    def heard(event: Event) -> None:
        scorer.logged(event)
        if line := describe(event):
            tell(line)
        if event.HasField("unit_finished"):
            tell(f"So far: {scorer.score}")

    settings, scorer = read_settings(), Scorer()
    if (path := config or settings.cell_file) is None:
        raise BadInput("a real cell needs its cell file; give --config, or set KITTER_CELL_FILE")
    run_to_end(run_cell(settings, checked_cell(path, with_robot=not no_robot), ready, heard))
    if as_json:
        print_json(asdict(scorer.score))
    else:
        print_result(str(scorer.score))


@app.command()
def refill(
    bin_name: Annotated[str, typer.Argument(metavar="BIN", help="Its name in the cell file.")],
    lot: str,
    only: Annotated[bool, typer.Option("--only", help="No older part is left in the bin.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Tell the running cell which lot has been put in a bin."""
    from kitter.client import Client
    from kitter.v1.events_pb2 import Refilled
    from kitter.v1.state_pb2 import RecordRefillRequest

    with Client.local() as cell:
        lots = cell.state.RecordRefill(RecordRefillRequest(refilled=Refilled(bin=bin_name, lot=lot, only=only))).lots
    if as_json:
        print_json({"bin": bin_name, "lots": [each or None for each in lots]})
    else:
        print_result(f"{bin_name} may hold: {', '.join(each or 'an unknown lot' for each in lots)}")


@app.command()
def serve(name: Annotated[str, typer.Argument(help="Such as state, graph or motion.")]) -> None:
    """Run one service in this process, set up by the KITTER_ variables."""
    import runpy

    from kitter.access.identity import SERVICES

    known = (*SERVICES, "simulator")
    if name not in known:
        raise BadInput(f"{unknown_name('service', name, known)}; the services are {', '.join(known)}")
    runpy.run_module(f"kitter_{name}", run_name="__main__", alter_sys=True)


@app.command()
def doctor(config: Config = None, as_json: JsonOption = False) -> None:
    """Say what is wrong with this machine or its cell. It moves nothing. Exits with 1 if anything is."""
    from kitter.settings import read_settings
    from kitter_cli.checks import examine

    settings = read_settings()
    findings = list(examine(settings.model_copy(update={"cell_file": config or settings.cell_file})))
    if as_json:
        print_json({"checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            print_result(f"{'ok' if finding.ok else 'PROBLEM':8} {finding.check:12} {finding.message}")
    if not all(finding.ok for finding in findings):
        raise typer.Exit(1)
