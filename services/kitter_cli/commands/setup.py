"""`kitter setup`: the versions of a running cell's set-up. It is drawn in the console."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kitter.errors import Refused
from kitter_cli.output import JsonOption, print_json, print_result, tell

if TYPE_CHECKING:
    from kitter.client import Client
    from kitter.v1.layout_pb2 import Layout
    from kitter.v1.setup_pb2 import Setup, SetupVersion

app = typer.Typer(help="See, restore and export the versions of a running cell's set-up.", no_args_is_help=True)

_WITHIN_S = 180.0


@app.command()
def history(as_json: JsonOption = False) -> None:
    """List the versions, newest first, and say if a changed cell file awaits a decision."""
    from kitter.client import Client
    from kitter.v1.setup_pb2 import ListVersionsRequest
    from kitter_cli.output_messages import message_document

    with Client.local() as cell:
        setup, versions = _present(cell), list["SetupVersion"]()
        while (before := versions[-1].number if versions else 0) != 1:
            versions += cell.setup.ListVersions(ListVersionsRequest(before=before)).versions
    change = setup.undecided
    sides = {"in_file": list(change.in_file), "in_setup": list(change.in_setup), "in_both": list(change.in_both)}
    if as_json:
        return print_json({"versions": [*map(message_document, versions)], "undecided": sides if change.id else None})
    if change.id:
        for title, lines in zip(("the cell file", "the set-up", "both"), sides.values(), strict=True):
            print_result("\n  ".join([f"Changed in {title}:", *(lines or ["nothing"])]))
        print_result("Decide with `kitter setup decide`, or in the console.\n")
    for version in versions:
        _print(version)
    return None


@app.command()
def restore(version: Annotated[int, typer.Argument(min=1, max=999_999)]) -> None:
    """Make an earlier version the next one. It leaves the robot held."""
    from kitter.cell.setup.present import UNDECIDED
    from kitter.client import Client
    from kitter.v1.setup_pb2 import GetVersionRequest

    with Client.local() as cell:
        if (setup := _present(cell)).undecided.id:
            raise Refused(UNDECIDED)
        _save(
            cell, setup, cell.setup.GetVersion(GetVersionRequest(number=version)).layout, f"Restored version {version}"
        )


@app.command()
def decide(
    keep: Annotated[Literal["both", "file", "saved"], typer.Argument(help="Whose changes hold.", case_sensitive=False)],
) -> None:
    """Choose between a changed cell file and the set-up's own changes. `history` shows both."""
    from kitter.cell.setup.wire import choices
    from kitter.client import Client

    with Client.local() as cell:
        if not (setup := _present(cell)).undecided.id:
            raise Refused("No change of the cell file awaits a decision.")
        _save(cell, setup, *choices(setup)[keep])


@app.command()
def export(cell_file: Annotated[Path, typer.Argument(metavar="CELL.yaml")]) -> None:
    """Print a cell file with the newest version's places, zones, home and calibration in it."""
    from kitter.cell.file import read_cell
    from kitter.cell.setup.layout import with_layout
    from kitter.cell.setup.wire import from_message
    from kitter.client import Client
    from kitter.files.documents import to_yaml

    in_file = read_cell(cell_file)
    with Client.local() as cell:
        setup = _present(cell)
    exported = with_layout(in_file, from_message(setup.undecided.saved if setup.undecided.id else setup.layout))
    if (calibration := exported.robot.calibration) and calibration.is_relative_to(
        folder := cell_file.parent.absolute()
    ):
        robot = exported.robot.model_copy(update={"calibration": calibration.relative_to(folder)})
        exported = exported.model_copy(update={"robot": robot})
    print_result(to_yaml(exported).rstrip())


@app.command()
def check(product: str, as_json: JsonOption = False) -> None:
    """Say whether each of a product's parts has its bin, detector class and grasp. Exits with 1 if one has not."""
    from kitter.client import Client
    from kitter.v1.setup_pb2 import GetReadinessRequest, Need

    with Client.local() as cell:
        readiness = cell.setup.GetReadiness(GetReadinessRequest(product=product), timeout=_WITHIN_S)
    needs = [
        {"part": line.part.id, "need": Need.Name(each.need)[5:].lower(), "met": each.met, "detail": each.detail}
        for line in readiness.parts
        for each in line.needs
    ]
    if as_json:
        print_json({"ready": not readiness.refusal, "needs": needs})
    for need in () if as_json else needs:
        print_result(f"{'ok' if need['met'] else 'LACKING':8} {need['part']:24} {need['need']:6} {need['detail']}")
    if readiness.refusal:
        raise typer.Exit(1)


def _present(cell: "Client") -> "Setup":
    from kitter.v1.setup_pb2 import GetSetupRequest

    return cell.setup.GetSetup(GetSetupRequest()).setup


def _save(cell: "Client", setup: "Setup", layout: "Layout", note: str) -> None:
    import getpass

    from kitter.v1.setup_pb2 import SaveLayoutRequest

    tell("Checking the paths…")
    request = SaveLayoutRequest(
        layout=layout, based_on=setup.version, decides=setup.undecided.id, author=getpass.getuser(), note=note
    )
    saved = cell.setup.SaveLayout(request, timeout=_WITHIN_S)
    _print(saved.version)
    tell(f"Not yet in force in {' and '.join(saved.lagging)}." if saved.lagging else "It is in force.")


def _print(version: "SetupVersion") -> None:
    saved = version.saved.ToDatetime().isoformat(" ", "minutes")
    title = f"Version {version.number}  {saved} UTC  {version.author or 'from the cell file'}  {version.note}"
    print_result("\n  ".join([title.rstrip(), *version.changes]))
