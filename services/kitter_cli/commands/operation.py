"""`kitter status`, `refill`, `serve` and `doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from kitter.errors import BadInput, Unavailable, unknown_name
from kitter_cli.output import JsonOption, print_json, print_result

app = typer.Typer()


@app.command()
def status(as_json: JsonOption = False) -> None:
    """Show the running cell. Exits with 1 if none runs, or a service is not healthy."""
    import asyncio
    from contextlib import suppress

    from kitter.client import Client
    from kitter.home import Home
    from kitter.launch.running import find_running
    from kitter.settings import read_settings
    from kitter.v1.console_pb2 import GetLinkRequest
    from kitter_cli.checks import health_of

    home = Home(read_settings().home)
    running = find_running(home)
    if running is None:
        if as_json:
            print_json({"console": None, "services": {}})
        raise Unavailable(f"no cell is running from {home.path}")
    health = asyncio.run(health_of(home, running))
    console = None
    with suppress(Unavailable), Client.local(home.path) as cell:
        console = cell.console.GetLink(GetLinkRequest(), timeout=2).url
    if as_json:
        services = {
            name: {"pid": pid, "address": running.addresses[name], "healthy": health[name]}
            for name, pid in running.pids.items()
        }
        print_json({"console": console, "services": services})
    else:
        for name, pid in running.pids.items():
            print_result(
                f"{name:11} {running.addresses[name]:16} pid {pid:<8} {'healthy' if health[name] else 'NOT HEALTHY'}"
            )
        print_result(f"Console: {console or 'not available'}")
    if not all(health.values()):
        raise typer.Exit(1)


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

    from kitter.launch.launcher import SERVICES

    known = (*SERVICES, "simulator")
    if name not in known:
        raise BadInput(f"{unknown_name('service', name, known)}; the services are {', '.join(known)}")
    runpy.run_module(f"kitter_{name}", run_name="__main__", alter_sys=True)


@app.command()
def doctor(as_json: JsonOption = False) -> None:
    """Say what is wrong with this machine or its cell. Exits with 1 if anything is."""
    from kitter.settings import read_settings
    from kitter_cli.checks import examine

    findings = list(examine(read_settings()))
    if as_json:
        print_json({"checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            print_result(f"{'ok' if finding.ok else 'PROBLEM':8} {finding.check:12} {finding.message}")
    if not all(finding.ok for finding in findings):
        raise typer.Exit(1)
