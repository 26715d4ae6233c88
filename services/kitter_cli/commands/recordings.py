"""`kitter record` and `replay`."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result

app = typer.Typer()

_TIME_HELP = "Such as 2027-01-31T14:30. Local time, unless it names a zone."


@app.command()
def record(
    out: Annotated[Path, typer.Option(metavar="FILE.mcap")],
    unit: Annotated[str | None, typer.Option(metavar="SERIAL", help="Only this unit.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help=_TIME_HELP)] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help=_TIME_HELP)] = None,
    as_json: JsonOption = False,
) -> None:
    """Export the cell's log as MCAP, whether or not the cell is running."""
    from kitter.client import Client
    from kitter.files.text import replacing
    from kitter.v1.archive_pb2 import ExportRecordingRequest
    from kitter_cli.cells import with_archive

    request = ExportRecordingRequest(serial=unit or "")
    for option, text, end in (("--since", since, request.since), ("--until", until, request.until)):
        if text is not None:
            end.FromDatetime(_time(option, text))

    def export(cell: Client) -> int:
        with replacing(out) as file:
            for response in cell.archive.ExportRecording(request):
                file.write(response.piece)
        return response.events

    count = with_archive(export)
    if as_json:
        print_json({"file": str(out), "events": count})
    else:
        print_result(f"{count} events are in {out}")


@app.command()
def replay(
    recording: Annotated[Path, typer.Argument(metavar="FILE.mcap")],
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Use this link model or detector instead.")] = None,
    recipe: Annotated[Path | None, typer.Option(metavar="FILE.yaml", help="Build its product to this recipe.")] = None,
    at: Annotated[
        int | None, typer.Option(metavar="POSITION", help="Stop after this event, and show the state.")
    ] = None,
    frames: Annotated[Path | None, typer.Option(metavar="DIR", help="Save the incidents' frames here.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List a recording's incidents, and run its decisions again with no device. Exits with 1 if they differ."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As in the cell. A long replay gives each core a process.
    with needing_extra("recordings"):
        from kitter_cli.replaying import Replayed

    replayed = Replayed.of(recording, model, recipe, at)
    if frames:
        replayed.save_frames(frames)
    print_json(replayed.as_document()) if as_json else print_result("\n".join(replayed.as_lines()))
    if replayed.result.differences or replayed.other_counts:
        raise typer.Exit(1)


def _time(option: str, text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise BadInput(f"{option}: {text!r} is not a time. {_TIME_HELP}") from None
