"""List, check and compare drafts and releases, for a screen."""

from collections.abc import Iterator

from kitter.errors import BadInput
from kitter.knowledge import drafts
from kitter.knowledge.facts import REJECTED
from kitter.knowledge.lists.paging import holds_words, page_of, words_of
from kitter.knowledge.releases import RECIPE, released, step_entities
from kitter.knowledge.store import Pattern, Store
from kitter.recipes.check import Problem, find_problems
from kitter.recipes.difference import difference
from kitter.recipes.model import Recipe
from kitter.recipes.wire import from_message, pictures_of
from kitter.v1 import drafts_pb2 as pb
from kitter.v1 import recipe_pb2

MOST_PROBLEMS = 200
MOST_CHANGES = 500
_MOST_CHARACTERS = 2_000


def summaries(store: Store, request: pb.ListRecipesRequest) -> pb.ListRecipesResponse:
    words = words_of(request.text)
    products = dict.fromkeys([*store.groups(drafts.DRAFT), *store.groups(RECIPE)])
    found = [product for product in products if holds_words(product.lower(), words)]
    return pb.ListRecipesResponse(recipes=[_summary(store, each) for each in page_of(found, request)], total=len(found))


def named(store: Store, product: str, version: int) -> recipe_pb2.Recipe:
    """That release; with 0 the draft, or else the newest."""
    draft = None if version else drafts.stored(store, product)
    return draft.recipe if draft else released(store, product, version)


def view(store: Store, request: pb.GetRecipeViewRequest) -> pb.GetRecipeViewResponse:
    message, draft = named(store, request.product, request.version), drafts.stored(store, request.product)
    recipe, newest = from_message(message), drafts.newest_release(store, request.product).version
    decided = [fact for fact in store.facts(Pattern(heads=step_entities(recipe))) if fact.reviewer]
    answer = pb.GetRecipeViewResponse(
        recipe=message,
        revision=drafts.revision_of(message),
        newest_version=newest,
        has_draft=draft is not None,
        rejected=[fact.triple for fact in decided if fact.status == REJECTED],
    )
    problems = find_problems(recipe)
    if draft and not message.version:
        answer.MergeFrom(pb.GetRecipeViewResponse(editor=draft.editor, edited=draft.edited, notes=draft.notes))
        if draft.base_version != newest:
            words = f"version {newest} was released after this draft began; compare them, or its changes are undone"
            problems.insert(0, Problem("overtaken", words, severity="warning"))
    if all(problem.severity == "warning" for problem in problems):
        from kitter.recipes.pace import pace_problems  # networkx is too slow to import at the service's start.

        problems += pace_problems(recipe)
        try:
            answer.reviewed.extend(_changes(message, drafts.reviewed(store, message)) if decided else ())
        except BadInput as error:
            problems.append(Problem("review", str(error), severity="warning"))
    problems += _missing_pictures(message)
    problems.sort(key=lambda problem: problem.severity != "error")
    answer.problems.extend(_problem(recipe, problem) for problem in problems[:MOST_PROBLEMS])
    return answer


def compare(store: Store, request: pb.ListRecipeChangesRequest) -> pb.ListRecipeChangesResponse:
    old, new = (named(store, request.product, version) for version in (request.old_version, request.new_version))
    changes = list(_changes(old, new))
    return pb.ListRecipeChangesResponse(changes=changes[:MOST_CHANGES], total=len(changes))


def _summary(store: Store, product: str) -> pb.RecipeSummary:
    newest, draft = drafts.newest_release(store, product), drafts.stored(store, product)
    recipe = draft.recipe if draft else newest
    summary = pb.RecipeSummary(
        product=product, version=newest.version, steps=len(recipe.steps), parts=len(recipe.parts)
    )
    if draft:
        summary.MergeFrom(pb.RecipeSummary(editor=draft.editor, edited=draft.edited))
    return summary


def _changes(old: recipe_pb2.Recipe, new: recipe_pb2.Recipe) -> Iterator[pb.RecipeChange]:
    for change in difference(from_message(old), from_message(new)):
        yield pb.RecipeChange(kind=change.kind, message=change.message[:_MOST_CHARACTERS])
    links, pictures = {step.picture for step in old.steps}, pictures_of(old)
    for step in new.steps:
        if step.picture in links and pictures.get(step.picture, "") != step.picture_sha256:
            yield pb.RecipeChange(kind="changed", message=f"step {step.id!r}: {step.picture} is another picture now")


def _missing_pictures(recipe: recipe_pb2.Recipe) -> Iterator[Problem]:
    for index, step in enumerate(recipe.steps):
        if step.picture and not step.picture_sha256:
            words = f"step {step.id!r} names the picture {step.picture[-80:]}, which was not uploaded"
            yield Problem("no_picture", words, ("steps", index), "warning")


def _problem(recipe: Recipe, problem: Problem) -> pb.RecipeProblem:
    shown = pb.RecipeProblem(is_error=problem.severity == "error", message=problem.message[:_MOST_CHARACTERS])
    match problem.keys:
        case ("steps", int(index), *_):
            shown.step = recipe.steps[index].id
        case ("parts", str(part), *_):
            shown.part = part
    return shown
