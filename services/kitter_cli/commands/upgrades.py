"""`kitter model pack`, `gate`, `swap`, `revert` and `serving`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kitter_cli.output import JsonOption, print_json, print_result, tell

if TYPE_CHECKING:
    from kitter.v1.archive_pb2 import OfferModelRequest, OfferModelResponse

app = typer.Typer()

Folder = Annotated[Path, typer.Argument(help="The model's folder.")]
Kind = Annotated[str, typer.Option(help="Refuse a model of any other kind: links, detector, habits or tasks.")]
AllowOption = Annotated[
    bool, typer.Option("--allow-little-evidence", help="Pass a model that the cell has built too little to judge.")
]
ChartValue = Annotated[
    str | None, typer.Option(help="For the chart's hooks: do nothing if this is the value that was last applied.")
]


@app.command()
def pack(
    model: Folder,
    out: Annotated[Path, typer.Option(metavar="FILE.tar")],
    name: Annotated[str | None, typer.Option(help="The image's full name; by default from the model's id.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Turn a model into an OCI image that k3s imports."""
    from kitter.files.text import replacing
    from kitter.upgrades.folders import model_folder
    from kitter.upgrades.oci import image_name, write_image

    folder = model_folder(model)
    image = name or image_name(folder)
    with replacing(out) as file:
        write_image(file, folder, image)
    print_json({"file": str(out), "image": image, "kind": folder.kind}) if as_json else print_result(image)


@app.command()
def gate(
    model: Folder,
    allow: AllowOption = False,
    kind: Kind = "",
    chart_value: ChartValue = None,
    as_json: JsonOption = False,
) -> None:
    """Compare a model with the one that serves, on what the cell has built. Exits with 1 unless it passes."""
    from kitter.v1.archive_pb2 import OfferModelRequest

    _offer(model, OfferModelRequest(allow_little_evidence=allow, kind=kind, chart_value=chart_value), as_json=as_json)


@app.command()
def swap(
    model: Folder,
    allow: AllowOption = False,
    ungated: Annotated[bool, typer.Option("--ungated", help="Only check that it loads and fits the cell.")] = False,
    kind: Kind = "",
    chart_value: ChartValue = None,
    as_json: JsonOption = False,
) -> None:
    """Put a model through the gate, and serve it if it passes."""
    from kitter.v1.archive_pb2 import INTENT_SWAP, INTENT_SWAP_UNGATED, OfferModelRequest

    options = OfferModelRequest(
        intent=INTENT_SWAP_UNGATED if ungated else INTENT_SWAP,
        allow_little_evidence=allow,
        kind=kind,
        chart_value=chart_value,
    )
    _offer(model, options, as_json=as_json)


@app.command()
def revert(
    kind: Annotated[str, typer.Argument(help="links, detector, habits or tasks.")],
    default: Annotated[bool, typer.Option("--default", help="Go back to the model in the settings.")] = False,
    chart_value: ChartValue = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the model that served before the last swap."""
    from kitter.runtime.calls import LONGEST_CALL_S
    from kitter.v1.archive_pb2 import RevertModelRequest
    from kitter_cli.cells import with_archive

    request = RevertModelRequest(kind=kind, to_default=default, chart_value=chart_value)
    model = with_archive(lambda cell: cell.archive.RevertModel(request, timeout=LONGEST_CALL_S)).model
    if as_json:
        print_json({"kind": kind, "id": model.id or None})
    else:
        print_result(f"{kind} model {model.id} serves" if model.id else f"the cell has no {kind} model")


@app.command()
def serving(as_json: JsonOption = False) -> None:
    """Show the models that the cell serves, and the gate's last comparison of each kind."""
    import json

    from kitter.v1.archive_pb2 import ListModelsRequest
    from kitter_cli.cells import with_archive

    models = with_archive(lambda cell: cell.archive.ListModels(ListModelsRequest())).models
    if as_json:
        print_json(
            {
                each.kind: {
                    "id": each.id,
                    "swapped": each.swapped,
                    "card": json.loads(each.card),
                    "comparisons": list(map(_as_json, each.comparisons)),
                }
                for each in models
            }
        )
        return
    for each in models:
        print_result(f"{each.kind:9} {each.id}  {'swapped in' if each.swapped else 'from the settings'}")
        for last in each.comparisons[:1]:
            print_result(f"{'':9} on {last.time.ToDatetime():%Y-%m-%d} the gate found of {last.id}: {last.reason}")


def _offer(model: Path, options: "OfferModelRequest", *, as_json: bool) -> None:
    from kitter.runtime.calls import PIECE_BYTES
    from kitter.upgrades.folders import model_folder
    from kitter.v1 import archive_pb2 as pb
    from kitter_cli.cells import with_archive

    requests = [
        pb.OfferModelRequest(file=name, piece=contents[start : start + PIECE_BYTES])
        for name, contents in model_folder(model).files().items()
        for start in range(0, len(contents) + 1, PIECE_BYTES)
    ]
    requests[0].MergeFrom(options)
    answer = with_archive(lambda cell: cell.archive.OfferModel(iter(requests)))
    if as_json:
        print_json(_as_json(answer))
    else:
        outcome = "is refused" if not answer.passed else "serves" if answer.serving else "passes"
        print_result(f"{answer.kind} model {answer.id} {outcome}; {answer.reason}")
    if not answer.passed:
        if answer.verdict == pb.VERDICT_TOO_LITTLE_EVIDENCE:
            tell("To take it all the same, give --allow-little-evidence; in Helm, gate.allowLittleEvidence=true.")
        raise typer.Exit(1)


def _as_json(answer: "OfferModelResponse") -> dict[str, object]:
    from kitter.v1.archive_pb2 import Verdict

    plain = ("kind", "id", "old_id", "passed", "serving", "reason", "questions")
    return {
        **{name: getattr(answer, name) for name in plain},
        "old": {"right": answer.old.right, "wrong": answer.old.wrong},
        "new": {"right": answer.new.right, "wrong": answer.new.wrong},
        "verdict": Verdict.Name(answer.verdict).removeprefix("VERDICT_").lower(),
        "time": answer.time.ToJsonString(),
    }
