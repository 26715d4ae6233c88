"""`kitter record` and `replay`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import BadInput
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

    request = ExportRecordingRequest(serial=unit, since=_time("--since", since), until=_time("--until", until))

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
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Predict with this link model instead.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a recording's decisions again, with no device or server. Exits with 1 if they differ."""
    from kitter.recordings.file import read_recording
    from kitter.recordings.replay import replay

    rank = None
    if model:
        from kitter.links.predictor import Predictor

        rank = Predictor.load(model).answer
    result = replay(read_recording(recording), rank)
    if as_json:
        print_json(asdict(result))
    else:
        for each in result.differences:
            print_result(f"position {each.position}\n  recorded: {each.recorded}\n  replayed: {each.replayed}")
        print_result(f"{result.events} events, {result.decisions} decisions, {len(result.differences)} differences")
    if result.differences:
        raise typer.Exit(1)


def _time(option: str, text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise BadInput(f"{option}: {text!r} is not a time. {_TIME_HELP}") from None
