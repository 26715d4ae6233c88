"""`kitter parts`: teach and detect parts."""

from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, progress_bar, tell

app = typer.Typer(help="Teach and detect parts.", no_args_is_help=True)

Model = Annotated[Path, typer.Argument(metavar="MODEL")]
Photos = Annotated[Path, typer.Argument(metavar="DIR", help="Photos, and a COCO annotations.json.")]
_THREADS = 2


@app.command()
def teach(
    folder: Photos,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The folder to write.")],
    recipe: Annotated[Path | None, typer.Option(metavar="RECIPE.yaml", help="Gives the parts' heights.")] = None,
    keep: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="A detector whose parts it is to find too, with no photos.")
    ] = None,
    effort: Annotated[float, typer.Option(min=0.01, max=100, help="2 trains twice as long.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    as_json: JsonOption = False,
) -> None:
    """Teach a detector from about ten labelled photos of each part."""
    with needing_extra("train"):
        from kitter.vision.teaching.coco import read_pictures
    from kitter.recipes.file import read_recipe

    if not effort > 0:
        raise BadInput("--effort must be a number")
    bill = read_recipe(recipe).parts if recipe else {}
    pictures = read_pictures(folder, {name: part.size_mm[2] / 1000 for name, part in bill.items() if part.size_mm})
    with needing_extra("train"):
        from kitter.vision.teaching import teach as teaching
    with progress_bar("percent taught", 100) as show:
        card = teaching.teach(pictures, out, keep=keep, effort=effort, seed=seed, show_percent=show)
    strangers = sorted({look.part for look in card.layers[0].looks} - bill.keys()) if recipe else []
    problems = [*card.problems, *(f"{part!r} is no part of {recipe}, so a cell cannot use it" for part in strangers)]
    if as_json:
        print_json({"model": str(out), "parts": [look.name for look in card.looks], "problems": problems})
        return
    taught = [look.name for look in card.layers[0].looks]
    kept = f", and kept {len(card.looks) - len(taught)} more" if card.kept else ""
    print_result(f"Taught {', '.join(taught)} from {len(pictures)} photos{kept}, in {out}")
    for problem in problems:
        print_result(f"Warning: {problem}")


@app.command()
def detect(
    model: Model,
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...")],
    draw: Annotated[Path | None, typer.Option(metavar="DIR", help="Save each picture there, with its parts.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the taught parts in pictures. One that cannot be read is named, and the others are still done."""
    with needing_extra("perception"):
        from kitter.vision.detection.detector import Detector
        from kitter.vision.images import read_image, write_image

    detector, failed = Detector(model, _THREADS), False
    for name, drawing in zip(images, _drawings(images, draw), strict=True):
        try:
            image = read_image(Path(name))
        except BadInput as error:
            tell(f"kitter: {error}")
            if as_json:
                print_json({"image": name, "error": str(error)})
            failed = True
            continue
        parts = sorted(detector.detect(image).parts, key=lambda found: -found.score)
        rows = [found.as_row() for found in parts]
        if as_json:
            print_json({"image": name, "parts": rows})
        else:
            print_result(f"{name}: {len(rows)} {'part' if len(rows) == 1 else 'parts'}")
            for found, row in zip(parts, rows, strict=True):
                where = f"at {row['x']:6.1f}, {row['y']:6.1f}"
                print_result(f"  {found.look.name:24} {where}  {found.score:.2f}  {'sure' if found.sure else 'unsure'}")
        if drawing:
            from kitter.vision.drawing import draw_parts

            write_image(drawing, draw_parts(image, parts))
    if failed:
        raise typer.Exit(2)


@app.command()
def evaluate(model: Model, folder: Photos, as_json: JsonOption = False) -> None:
    """Score a detector on labelled photos that it was not taught from."""
    with needing_extra("perception"):
        from kitter.vision.detection.detector import Detector
        from kitter.vision.teaching.scoring import FIGURES, score_folder

    shares = score_folder(Detector(model, _THREADS), folder)
    if as_json:
        print_json({figure: share._asdict() for figure, share in shares.items()})
        return
    for figure, (right, of) in shares.items():
        print_result(f"{FIGURES[figure]:58} {right:5} of {of:<5} {f'{right / of:7.1%}' if of else ''}")


@app.command()
def teach_place(
    place: Annotated[str, typer.Argument(metavar="PLACE", help="A place of the kind `fixture`.")],
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE.yaml")],
    frames: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FRAME...]", help="The empty place, then one after each step. Else from the camera."),
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="CELL.yaml", help="The default is KITTER_CELL_FILE.")] = None,
) -> None:
    """Teach a fixture place from one build, so that it counts parts that are mounted or lie under others."""
    with needing_extra("perception"):
        from kitter_cli.guided_build import teach_place as teach_from_build

    taught = teach_from_build(place, recipe, frames or [], config)
    when = " It holds from the cell's next start." if frames else ""
    print_result(f"Taught {place!r} to count {', '.join(taught)}.{when}")


@app.command()
def trainer() -> None:
    """Run the trainings that a deployed cell's console starts, until stopped. The `train` image runs this."""
    from kitter.home import Home
    from kitter.settings import read_settings
    from kitter_cli.cells import run_to_end

    with needing_extra("train"):
        from kitter.vision.training.trainer import serve_jobs

    run_to_end(serve_jobs(Home(read_settings().home)))


def _drawings(images: list[str], folder: Path | None) -> list[Path | None]:
    """A file for each picture. None is one of the pictures, or shared by two."""
    if folder is None:
        return [None] * len(images)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: cannot be made a folder: {error.strerror}") from error
    taken, files = {Path(image).resolve() for image in images}, list[Path | None]()
    for image in images:
        names = (folder / f"{Path(image).stem}{f'-{copy}' if copy > 1 else ''}.parts.jpg" for copy in range(1, 10**9))
        files.append(file := next(name for name in names if name.resolve() not in taken))
        taken.add(file.resolve())
    return files
