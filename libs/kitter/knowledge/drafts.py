"""Keep each product's draft, so that no reload loses it and no editor overwrites another unawares."""

import hashlib

from kitter.errors import BadInput, NotFound, Refused, unknown_name
from kitter.files.given import check_import_size
from kitter.files.names import check_text
from kitter.knowledge.completion import completed
from kitter.knowledge.ontology import Ontology
from kitter.knowledge.pictures import new_pictures, require_pictures
from kitter.knowledge.releases import RECIPE, prepare_release, step_entities
from kitter.knowledge.store import Batch, Pattern, Store
from kitter.recipes.edits import edit_heading, edit_part, edit_step
from kitter.recipes.wire import from_message, pictures_of, to_message
from kitter.v1 import drafts_pb2 as pb
from kitter.v1.graph_pb2 import Record
from kitter.v1.recipe_pb2 import Recipe

DRAFT = "draft"
FORMAT = 1
MAX_DRAFT_MB = 1
"""With its last import, it has to fit one message of a backup."""
_IMPORT = "import"
"""The kind of record that holds the import behind a product's newest release."""


def stored(store: Store, product: str) -> pb.Draft | None:
    if (record := store.record(DRAFT, product)) is None:
        return None
    draft = pb.Draft.FromString(record.body)
    if draft.format > FORMAT:
        raise Refused(f"the draft of {product!r} was written by a newer kitter (format {draft.format})")
    return draft


def newest_release(store: Store, product: str) -> Recipe:
    """Empty, with the version 0, if there is none."""
    return next((Recipe.FromString(record.body) for record in store.newest_records(RECIPE, product, 1)), Recipe())


def current(store: Store, product: str) -> pb.Draft:
    """The product's draft, or the one that an edit would begin from. That has no editor."""
    draft = _current(store, product)
    if not draft.HasField("recipe"):
        raise NotFound(unknown_name("product", product, {*store.groups(RECIPE), *store.groups(DRAFT)}))
    return draft


def revision_of(recipe: Recipe) -> str:
    return hashlib.sha256(recipe.SerializeToString(deterministic=True)).hexdigest()[:16]


def edit(store: Store, request: pb.EditDraftRequest) -> pb.EditDraftResponse:
    draft = current(store, request.product)
    recipe, revision = draft.recipe, revision_of(draft.recipe)
    match request.WhichOneof("edit"):
        case "step":
            require_pictures(store, filter(None, [request.step.after.picture_sha256]))
            conflicts = edit_step(recipe, request.step)
        case "part":
            conflicts = edit_part(recipe, request.part)
        case "heading":
            conflicts = edit_heading(recipe, request.heading)
        case "apply_review":
            conflicts = []
            recipe.CopyFrom(reviewed(store, recipe))
        case _:
            raise BadInput("the request holds no edit")
    if conflicts and request.overruled_revision != revision:
        return pb.EditDraftResponse(conflicts=conflicts, revision=revision)
    recipe.CopyFrom(to_message(from_message(recipe), pictures_of(recipe)))
    if revision_of(recipe) != revision:
        store.write(_replacing(draft, request.editor))
    return pb.EditDraftResponse(revision=revision_of(recipe))


def reviewed(store: Store, message: Recipe) -> Recipe:
    """With review's decisions about its steps."""
    recipe = from_message(message)
    return to_message(completed(recipe, store.facts(Pattern(heads=step_entities(recipe)))), pictures_of(message))


def discard(store: Store, request: pb.DiscardDraftRequest) -> None:
    _as_shown(store, request.product, request.revision)
    store.write(Batch(removed_records=[Record(kind=DRAFT, key=request.product)]))


def release(store: Store, ontology: Ontology, request: pb.ReleaseDraftRequest) -> int:
    product, draft = request.product, _as_shown(store, request.product, request.revision)
    if (newest := newest_release(store, product).version) != request.newest_version:
        raise Refused(f"version {newest} of {product!r} has been released meanwhile; compare the draft with it first")
    version, batch = prepare_release(store, ontology, from_message(draft.recipe), pictures_of(draft.recipe))
    batch.removed_records += [Record(kind=kind, key=product) for kind in (DRAFT, _IMPORT)]
    if draft.HasField("imported"):
        batch.records.append(Record(kind=_IMPORT, key=product, group=product, body=draft.imported.SerializeToString()))
    store.write(batch)
    return version


def import_job(store: Store, request: pb.ImportRecipeRequest) -> pb.ImportJob:
    request.product = request.product.strip()
    check_text("product", request.product)
    if not request.product:
        raise BadInput("name the product")
    _check_editor(request.editor)
    check_import_size([file.content for file in (*request.manuals, *request.bills)])
    return pb.ImportJob(request=request, earlier=_current(store, request.product))


def keep_import(store: Store, job: pb.ImportJob, result: pb.ImportResult) -> None:
    if _current(store, job.request.product) != job.earlier:
        raise Refused(f"{job.request.product!r} was changed while the documents were read; import them again")
    result.draft.base_version = job.earlier.base_version
    batch = _replacing(result.draft, job.request.editor)
    batch.records += new_pictures(store, result.pictures)
    store.write(batch)


def _current(store: Store, product: str) -> pb.Draft:
    if draft := stored(store, product):
        return draft
    recipe, record = newest_release(store, product), store.record(_IMPORT, product)
    version, recipe.version = recipe.version, 0
    imported = Recipe.FromString(record.body) if record else None
    return pb.Draft(recipe=recipe if version else None, base_version=version, imported=imported)


def _as_shown(store: Store, product: str, revision: str) -> pb.Draft:
    if (draft := stored(store, product)) is None:
        raise Refused(f"{product!r} has no draft; somebody may have released or discarded it")
    if revision_of(draft.recipe) != revision:
        raise Refused(f"{draft.editor} has changed the draft of {product!r} meanwhile; look at it again first")
    return draft


def _replacing(draft: pb.Draft, editor: str) -> Batch:
    _check_editor(editor)
    if max(draft.recipe.ByteSize(), draft.imported.ByteSize()) > MAX_DRAFT_MB * 1_000_000:
        raise BadInput(f"a draft holds at most {MAX_DRAFT_MB} MB of text; make each assembly a product of its own")
    draft.format, draft.editor = FORMAT, editor
    draft.edited.GetCurrentTime()
    record = Record(kind=DRAFT, key=draft.recipe.product, group=draft.recipe.product, body=draft.SerializeToString())
    return Batch(removed_records=[record], records=[record])


def _check_editor(editor: str) -> None:
    check_text("editor's name", editor)
    if not editor.strip():
        raise BadInput("a change to a draft needs the name of who made it")
