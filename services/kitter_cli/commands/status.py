"""`kitter status`."""

import typer

from kitter.errors import KitterError, Unavailable
from kitter_cli.output import JsonOption, print_json, print_result

app = typer.Typer()


@app.command()
def status(as_json: JsonOption = False) -> None:
    """Show the running cell. Exits with 1 if none runs, or a service is not healthy."""
    import asyncio

    try:
        console, services = asyncio.run(_ask())
    except Unavailable:
        if as_json:
            print_json({"console": None, "services": {}})
        raise
    if as_json:
        print_json({"console": console, "services": services})
    else:
        for name, service in services.items():
            process = f"pid {service['pid']:<8} " if service["pid"] else ""
            print_result(
                f"{name:11} {service['address']:16} {process}{'healthy' if service['healthy'] else 'NOT HEALTHY'}"
            )
        print_result(f"Console: {console or 'not available'}")
    if not all(service["healthy"] for service in services.values()):
        raise typer.Exit(1)


async def _ask() -> tuple[str | None, dict[str, dict[str, object]]]:
    """A deployed cell's processes are not on this machine, and its NATS is not open to commands."""
    from contextlib import suppress

    from kitter.access.identity import SERVICES
    from kitter.client import AsyncClient
    from kitter.home import Home
    from kitter.launch.launcher import health_of
    from kitter.launch.running import find_running
    from kitter.settings import read_settings
    from kitter.v1.console_pb2 import GetLinkRequest

    cell, settings, console = AsyncClient.local(), read_settings(), None
    running = None if settings.profile else find_running(Home(settings.home))
    pids = running.pids if running else dict.fromkeys(name for name in SERVICES if name in cell.addresses)
    try:
        health = await health_of(cell, pids)
        with suppress(KitterError):
            console = (await cell.console.GetLink(GetLinkRequest(), timeout=2)).url
    finally:
        await cell.close()
    return console, {
        name: {"pid": pid, "address": cell.addresses[name], "healthy": health[name]} for name, pid in pids.items()
    }
