"""`kitter recipe import`: a draft recipe from manuals, step sheets and bills of materials."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kitter.errors import BadInput
from kitter_cli.output import JsonOption, print_json, print_result

if TYPE_CHECKING:
    from kitter.manuals.blocks import Note
    from kitter.manuals.importing import Imported

app = typer.Typer()


@app.command("import")
def import_recipe(
    out: Annotated[Path, typer.Option(metavar="RECIPE.yaml", help="If it exists, your corrections in it are kept.")],
    manuals: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[MANUAL]...", help="Markdown, text, PDF or docx, or a step sheet; chapters in order."),
    ] = None,
    bom: Annotated[list[Path] | None, typer.Option(help="A bill of materials. May be given several times.")] = None,
    product: Annotated[str | None, typer.Option(help="By default, the name of --out.")] = None,
    variant: Annotated[str | None, typer.Option(help="The build to keep, of a bill that describes several.")] = None,
    extractor: Annotated[Path | None, typer.Option(metavar="MODEL", help="Also read with a trained extractor.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out, with its corrections.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Draft a recipe from a manual or a step sheet, a bill of materials, or both."""
    from kitter.files.text import require_writable
    from kitter.manuals.draft import draft_of
    from kitter.manuals.importing import product_of, write_draft

    manuals, bom = manuals or [], bom or []
    if not manuals and not bom:
        raise BadInput("give a manual or a step sheet, a bill of materials with --bom, or both")
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise BadInput(f"{out}: --out must name a file that ends in .yaml")
    require_writable(out)
    model = None
    if extractor:
        from kitter.extraction.extractor import Extractor

        model = Extractor.load(extractor)
    draft = draft_of(manuals, bom, product=product_of(out, product), variant=variant, extractor=model)
    _report(out, write_draft(draft, out, overwrite=overwrite), draft.notes, as_json=as_json)


def _report(out: Path, imported: "Imported", notes: list["Note"], *, as_json: bool) -> None:
    from kitter.recipes.check import find_problems

    recipe = imported.recipe
    errors = [each.message for each in find_problems(recipe) if each.severity == "error" and recipe.steps]
    doubts = sum(len(sentence.doubts) for step in recipe.steps for sentence in step.sentences)
    if as_json:
        sizes = {"steps": len(recipe.steps), "parts": len(recipe.parts), "doubts": doubts}
        listed = [{"kind": note.kind, "source": str(note.place), "message": note.message} for note in notes]
        changes = [asdict(change) for change in imported.changes or ()]
        merged = {"changes": changes, "conflicts": imported.conflicts, "errors": errors}
        print_json({"out": str(out), "product": recipe.product, **sizes, "notes": listed, **merged})
        return
    sections = {
        "Not placed, or to check": [f"{note.place}: {note.message}" for note in notes],
        "Changed since the last import": [change.message for change in imported.changes or ()],
        "In conflict with your corrections": imported.conflicts,
        "To fix before a release": errors,
    }
    for title, lines in sections.items():
        if lines:
            print_result("\n  ".join([f"{title}:", *lines]))
    unchanged = "; nothing has changed" if imported.changes == [] else ""
    print_result(f"{out}: {len(recipe.steps)} steps, {len(recipe.parts)} parts{unchanged}")
    if doubts:
        print_result(f"{doubts} facts are doubtful; `kitter review add {out}` puts them up for review")
