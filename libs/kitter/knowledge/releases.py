"""Freeze a recipe, and keep the graph's facts about its product in step with it."""

from collections.abc import Iterator, Mapping

from kitter.errors import NotFound, unknown_name
from kitter.knowledge.additions import changes
from kitter.knowledge.admission import admit
from kitter.knowledge.facts import ACCEPTED, PROPOSED, RECIPE_SOURCE, Link, key_of, link_of, proposal, statement
from kitter.knowledge.ontology import Ontology
from kitter.knowledge.pictures import require_pictures
from kitter.knowledge.store import Batch, Pattern, Store
from kitter.recipes.check import find_problems, refuse_errors
from kitter.recipes.facts import PICKS, bare_name, further_facts, recipe_facts, step_entity
from kitter.recipes.model import Recipe
from kitter.recipes.wire import from_message, pictures_of, to_message
from kitter.v1 import recipe_pb2
from kitter.v1.graph_pb2 import BASIS_ALIGNED, BASIS_EXTRACTED, BASIS_PREDICTED, Fact, Record

RECIPE = "recipe"

_TYPES = {
    "variant_of": ("product", "family"),
    "has_part": ("product", "component"),
    "has_name": ("component", "designation"),
    "has_number": ("component", "designation"),
    "has_step": ("product", "step"),
    "step_kind": ("step", "step_kind"),
    "operation": ("step", "operation_kind"),
    "next_step": ("step", "step"),
    "picks": ("step", "component"),
    "works_on": ("step", "component"),
    "uses_tool": ("step", "tool"),
    "uses_material": ("step", "material"),
    "meets": ("step", "standard"),
    "has_precaution": ("step", "precaution"),
}


def released(store: Store, product: str, version: int = 0) -> recipe_pb2.Recipe:
    """That version of the product's recipe, or with 0 the newest."""
    newest = store.newest_records(RECIPE, product, 1)
    if not newest:
        raise NotFound(unknown_name("product", product, store.groups(RECIPE)))
    record = store.record(RECIPE, f"{product}@{version}") if version else newest[0]
    if record is None:
        raise NotFound(f"{product!r} has no version {version}")
    return recipe_pb2.Recipe.FromString(record.body)


def release(store: Store, ontology: Ontology, recipe: Recipe, pictures: Mapping[str, str]) -> int:
    """Freeze `recipe` as its product's next version, unless it is the newest already. Returns the version."""
    version, batch = prepare_release(store, ontology, recipe, pictures)
    if batch.records:
        store.write(batch)
    return version


def prepare_release(store: Store, ontology: Ontology, recipe: Recipe, pictures: Mapping[str, str]) -> tuple[int, Batch]:
    """`pictures` names the stored picture for each step's link. A link that it lacks keeps the last release's."""
    refuse_errors(find_problems(recipe))
    require_pictures(store, pictures.values())
    message, before = to_message(recipe, pictures), None
    for newest in store.newest_records(RECIPE, recipe.product, 1):
        previous = recipe_pb2.Recipe.FromString(newest.body)
        message = to_message(recipe, {**pictures_of(previous), **pictures})
        message.version, before = previous.version, from_message(previous)
        if message == previous:
            return message.version, Batch()
    message.version += 1
    facts, source = list(facts_of(recipe)), RECIPE_SOURCE + recipe.product
    admit(store, ontology, facts, [source])
    batch = changes(store, facts, [source])
    batch.removed_facts = list({*batch.removed_facts, *map(key_of, _overtaken(store, before, recipe))})
    key = f"{recipe.product}@{message.version}"
    batch.records.append(Record(kind=RECIPE, key=key, group=recipe.product, body=message.SerializeToString()))
    return message.version, batch


def facts_of(recipe: Recipe) -> Iterator[Fact]:
    """What `recipe` asserts, each with its sentences. What its import was unsure of is only proposed."""
    steps = {step_entity(recipe.product, step.id): step for step in recipe.steps}
    for link in _links(recipe):
        head, relation, tail = link
        step, name = steps.get(head), bare_name(relation, tail)
        details: dict[str, object] = dict(zip(("head_type", "tail_type"), _TYPES[relation], strict=True))
        if relation == "has_part":
            details.update(count=recipe.parts[tail].quantity, place=", ".join(recipe.parts[tail].sources))
        elif step and step.parts and relation == PICKS:
            details.update(count=step.parts[tail])
        sentences = [sentence for sentence in (step.sentences if step else ()) if name in sentence.names]
        if not sentences:
            yield statement(link, source=RECIPE_SOURCE + recipe.product, **details)
        for sentence in sentences:
            details.update(place=sentence.source, sentence=sentence.text)
            if doubt := next((doubt for doubt in sentence.doubts if doubt.name == name), None):
                basis = BASIS_ALIGNED if doubt.origin == "aligned" else BASIS_EXTRACTED
                source = f"file:{sentence.source.rpartition(':')[0] or sentence.source}"
                doubted = {**details, "basis": basis, "tail_words": doubt.wording}
                yield proposal(link, source=source, confidence=doubt.confidence, because=(), **doubted)
            else:
                yield statement(link, source=RECIPE_SOURCE + recipe.product, basis=BASIS_EXTRACTED, **details)


def step_entities(recipe: Recipe) -> set[str]:
    return {step_entity(recipe.product, step.id) for step in recipe.steps}


def _links(recipe: Recipe) -> dict[Link, None]:
    return dict.fromkeys((*recipe_facts(recipe), *further_facts(recipe)))


def _overtaken(store: Store, before: Recipe | None, recipe: Recipe) -> Iterator[Fact]:
    """Questions that this release makes pointless, and review's facts that the engineer has since taken out."""
    steps, links, left = step_entities(recipe), _links(recipe), recipe.parts_left()
    dropped = _links(before).keys() - links.keys() if before else set()
    for fact in store.facts(Pattern(heads=steps | (step_entities(before) if before else set()))):
        link = head, relation, tail = link_of(fact.triple)
        if link in links:
            continue
        from_import = fact.basis in (BASIS_EXTRACTED, BASIS_ALIGNED)
        has_no_room = fact.basis == BASIS_PREDICTED and relation == PICKS and tail not in left
        is_pointless = fact.status == PROPOSED and (head not in steps or from_import or has_no_room)
        if is_pointless or (fact.status == ACCEPTED and fact.reviewer and link in dropped):
            yield fact
