"""`kitter backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from kitter_cli.output import JsonOption, print_json, print_result

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE.tar")], as_json: JsonOption = False) -> None:
    """Write the log, the graph, the set-up, the cited frames and the models to one file, also while the cell runs."""
    from kitter.client import Client
    from kitter.files.text import replacing
    from kitter.v1.archive_pb2 import ExportBackupRequest
    from kitter_cli.cells import with_archive

    def export(cell: Client) -> int:
        with replacing(file, private=True) as target:
            return sum(
                target.write(each.piece) for each in cell.archive.ExportBackup(ExportBackupRequest(), timeout=7200)
            )

    size = with_archive(export, "graph")
    if as_json:
        print_json({"file": str(file), "bytes": size})
    else:
        print_result(f"{size / 1e6:.1f} MB are in {file}, with the cell's secret; keep it private")


@app.command()
def restore(
    file: Annotated[typer.FileBinaryRead, typer.Argument(metavar="FILE.tar", help="Or - for standard input.")],
    as_json: JsonOption = False,
) -> None:
    """Fill an empty data folder from a backup. The cell must not be running."""
    from kitter.settings import read_settings
    from kitter_cli.cells import run_to_end
    from kitter_cli.restoring import restore_cell

    settings = read_settings()
    events = run_to_end(restore_cell(settings, file))
    if as_json:
        print_json({"home": str(settings.home), "events": events})
    else:
        print_result(f"{settings.home} is restored, with {events} events. The robot will start held.")
