"""Make a draft of uploaded documents. Run as a program, it takes an ImportJob and gives an ImportResult."""

import os
import resource
import sys
from collections import Counter
from pathlib import Path, PurePosixPath

from kitter.errors import BadInput, KitterError, needing_extra
from kitter.files.documents import YamlFile
from kitter.files.given import given_folder, write_given
from kitter.recipes.check import find_problems, refuse_errors
from kitter.recipes.model import Recipe
from kitter.recipes.pictures import SUFFIXES, for_screen, picture_id
from kitter.recipes.wire import from_message, pictures_of, to_message
from kitter.v1.drafts_pb2 import Draft, ImportJob, ImportResult

MEMORY_MB = 1_500
MOST_NOTES = 200
_NICENESS = 10
"""The cell's own services come first."""


def run(job: ImportJob) -> ImportResult:
    result, request = ImportResult(), job.request
    with given_folder() as folder:
        given = [write_given(folder, file.name, file.content) for file in request.manuals]
        bills = [write_given(folder, file.name, file.content) for file in request.bills]
        pictures = {path.name: path.read_bytes() for path in given if path.suffix.lower() in SUFFIXES}
        documents = [path for path in given if path.name not in pictures]
        if any(path.suffix.lower() in (".yaml", ".yml") for path in documents):
            recipe, notes = _written_recipe(job, documents, bills), list[str]()
            result.draft.MergeFrom(Draft(imported=job.earlier.imported if job.earlier.HasField("imported") else None))
        else:
            recipe, notes = _imported_recipe(job, documents, bills, pictures, result)
    stored = pictures_of(job.earlier.recipe)
    notes += _take_pictures(recipe, pictures, stored, result)
    result.draft.recipe.CopyFrom(to_message(recipe, stored))
    result.draft.notes.extend(notes[:MOST_NOTES])
    if len(notes) > MOST_NOTES:
        result.draft.notes.append(f"and {len(notes) - MOST_NOTES:,} more")
    return result


def _written_recipe(job: ImportJob, documents: list[Path], bills: list[Path]) -> Recipe:
    if len(documents) > 1 or bills:
        raise BadInput("a recipe's YAML file has its own steps and bill; give it alone, or with its pictures")
    _refuse_losing_edits(job)
    recipe = YamlFile(documents[0]).as_model(Recipe)
    refuse_errors([problem for problem in find_problems(recipe) if problem.kind == "repeated_step"])
    return recipe.model_copy(update={"product": job.request.product})


def _imported_recipe(
    job: ImportJob, manuals: list[Path], bills: list[Path], pictures: dict[str, bytes], result: ImportResult
) -> tuple[Recipe, list[str]]:
    """Adds the documents' own pictures to `pictures`, and the import as it was to `result`."""
    with needing_extra("manuals"):
        from kitter.manuals.blocks import slug
        from kitter.manuals.draft import draft_of
        from kitter.manuals.pairing import with_ids_of_earlier
        from kitter.manuals.pictures import with_pictures
        from kitter.manuals.revision import merge

    if not manuals and not bills:
        raise BadInput("give a manual or a step sheet, a bill of materials, or both")
    result.merged = job.earlier.HasField("imported")
    if not result.merged:
        _refuse_losing_edits(job)
    draft = draft_of(manuals, bills, product=job.request.product, variant=job.request.variant or None)
    revised, embedded = with_pictures(draft, [*manuals, *bills][0].with_name(f"{slug(job.request.product)}.yaml"))
    pictures.update({path.name: content for path, content in embedded.items()})
    recipe, notes = revised, [f"{note.message} ({note.place.source})" for note in draft.notes]
    if result.merged:
        imported = from_message(job.earlier.imported)
        if imported.steps and not revised.steps:
            raise BadInput("these documents have no steps, and the last import's had; give the manual again too")
        revised = with_ids_of_earlier(revised, imported, has_own_ids=draft.has_own_ids)
        merged = merge(imported, from_message(job.earlier.recipe), revised)
        recipe, notes = merged.recipe, [*merged.conflicts, *notes]
    result.draft.imported.CopyFrom(to_message(revised))
    return recipe, notes


def _refuse_losing_edits(job: ImportJob) -> None:
    if job.earlier.editor:
        raise BadInput(
            f"{job.request.product!r} has a draft by {job.earlier.editor} that these files would replace; "
            "release or discard it first, or name another product"
        )


def _take_pictures(recipe: Recipe, given: dict[str, bytes], stored: dict[str, str], result: ImportResult) -> list[str]:
    """A link finds its picture by the file's name, among the uploaded files alone. Returns notes on the rest."""
    links = {step.picture: PurePosixPath(step.picture).name for step in recipe.steps if step.picture}
    claims, notes = Counter(links.values()), []
    for link, name in links.items():
        if name in given and claims[name] == 1:
            try:
                result.pictures[picture_id(given[name])] = for_screen(given[name])
                stored[link] = picture_id(given[name])
            except BadInput as error:
                notes.append(f"{name}: {error}")
        elif name in given:
            notes.append(f"{name}: pictures in several folders have this name; add each in its step")
    return notes


def main() -> None:
    os.nice(_NICENESS)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB * 2**20,) * 2)
    try:
        result = run(ImportJob.FromString(sys.stdin.buffer.read()))
    except KitterError as error:
        result = ImportResult(refusal=str(error))
    except MemoryError:
        result = ImportResult(refusal=f"the documents take more than the limit of {MEMORY_MB:,} MB of memory")
    sys.stdout.buffer.write(result.SerializeToString())


if __name__ == "__main__":
    main()
