"""Compare two link models on what the cell has really built.

A complete recipe never asks the model, so each recent recipe is put to both as a new variant with no `picks` facts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kitter.errors import BadInput
from kitter.links.predictor import Predictor, Query
from kitter.recipes.facts import PICKS, recipe_facts, step_entity
from kitter.recipes.model import Recipe
from kitter.recipes.wire import from_message
from kitter.upgrades.comparison import Comparison, Site
from kitter.v1.archive_pb2 import Tally
from kitter.v1.events_pb2 import Event

LEAST_QUESTIONS = 8
MOST_RECIPES = 50
_STRANGER = "(gate)"
"""No product has this name, so no model has learned these steps by heart."""


@dataclass(frozen=True)
class Built:
    recipe: Recipe
    parts: dict[str, frozenset[str]]
    """What most units had put in, by step."""


def compare(old: Path | None, new: Path, site: Site, events: Sequence[Event]) -> Comparison:
    assert old is not None
    built = _built(events)[-MOST_RECIPES:]
    questions = sum(len(each.parts) for each in built)
    lacking = f"recent units have {questions} different steps with parts, and {LEAST_QUESTIONS} are needed"
    was, now = (_tally(Predictor.load(folder), built) for folder in (old, new))
    return Comparison(questions, was, now, "steps of recent units", lacking if questions < LEAST_QUESTIONS else "")


def check_fits(old: Path | None, new: Path, site: Site) -> None:
    predictor = Predictor.load(new)
    if PICKS not in predictor.vocabulary.relation_ids:
        raise BadInput(f"this link model has not learned {PICKS!r}, which is all that a cell asks of it")
    predictor.given([(_STRANGER, PICKS, _STRANGER)]).rank([Query(_STRANGER, PICKS, None)])


def _built(events: Iterable[Event]) -> list[Built]:
    """One for each version of each product, the newest last."""
    recipes: dict[tuple[str, int], Recipe] = {}
    seen: dict[tuple[str, int], dict[str, Counter[frozenset[str]]]] = defaultdict(lambda: defaultdict(Counter))
    for event in events:
        if event.HasField("unit_started"):
            recipe = event.unit_started.recipe
            key = (recipe.product, recipe.version)
            recipes[key] = recipes.pop(key) if key in recipes else from_message(recipe)
        elif event.HasField("unit_finished") and not (unit := event.unit_finished).scrap_reason:
            for step in (step for step in unit.steps if step.parts):
                seen[unit.product, unit.recipe_version][step.step][frozenset(each.part for each in step.parts)] += 1
    return [
        Built(recipe, {step: counts.most_common(1)[0][0] for step, counts in seen[key].items()})
        for key, recipe in recipes.items()
        if seen[key]
    ]


def _tally(predictor: Predictor, built: list[Built]) -> Tally:
    tally = Tally()
    for each in built:
        for right, sure in _answers(predictor, each):
            tally.right += right
            tally.wrong += sure and not right
    return tally


def _answers(predictor: Predictor, built: Built) -> Iterator[tuple[bool, bool]]:
    """Whether each first answer is right, and whether the model would suggest it."""
    product, names = built.recipe.product, predictor.vocabulary
    learned = (names.decode(*fact) for fact in predictor.ranker.graph.facts.tolist())
    others = [fact for fact in learned if fact[0] != product and not fact[0].startswith(step_entity(product, ""))]
    asked = [fact for fact in recipe_facts(built.recipe.model_copy(update={"product": _STRANGER})) if fact[1] != PICKS]
    queries = [Query(step_entity(_STRANGER, step), PICKS, None, sorted(built.recipe.parts)) for step in built.parts]
    rankings = predictor.given([*others, *asked], alone=True).rank(queries, top=1)
    for parts, ranking in zip(built.parts.values(), rankings, strict=True):
        yield (
            any(best.name in parts for best in ranking),
            any(best.probability >= predictor.card.threshold for best in ranking),
        )
