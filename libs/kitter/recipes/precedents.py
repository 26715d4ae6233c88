"""What each kind of step did in the recipes that a link model learned from."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from kitter.recipes.facts import NEXT_STEP, PICKS, STEP_KIND
from kitter.recipes.model import Recipe


class Precedents:
    def __init__(self, facts: Iterable[tuple[str, str, str]]) -> None:
        facts = list(facts)
        kinds = {step: kind for step, relation, kind in facts if relation == STEP_KIND}
        self._steps = Counter(kinds.values())
        self._having = Counter((kinds[h], r) for h, r in {fact[:2] for fact in facts} if h in kinds)
        self._links = Counter((kinds[h], r, kinds.get(t, t)) for h, r, t in facts if h in kinds)
        self._pickers = defaultdict(set)
        for kind, relation, part in self._links:
            if relation == PICKS:
                self._pickers[part].add(kind)

    def kinds_of(self, recipe: Recipe) -> dict[str, str]:
        """By step id, the kind with that id, or else the only one that picks its parts.

        Empty if most of the recipe is new, since one shared word such as `nut` says nothing about another product.
        """
        kinds = {step.id: kind for step in recipe.steps if (kind := f"kind:{step.id}") in self._steps}
        by_parts = {
            step.id: pickers.pop()
            for step in recipe.steps
            if len(pickers := {kind for part in step.parts or () for kind in self._pickers.get(part, ())}) == 1
        }
        claims = Counter((by_parts | kinds).values())
        kinds = {step: kind for step, kind in by_parts.items() if claims[kind] == 1} | kinds
        return kinds if 2 * len(kinds) > len(recipe.steps) else {}

    def is_picked(self, part: str) -> bool:
        return part in self._pickers

    def share_having(self, kind: str, relation: str) -> float:
        return self._having[kind, relation] / self._steps[kind]

    def share(self, kind: str, relation: str, tail: str) -> float:
        return self._links[kind, relation, tail] / self._steps[kind]

    def share_in_order(self, earlier: str, later: str) -> float:
        """Counted against the rarer kind, which may be a step that only some variants have."""
        return self._links[earlier, NEXT_STEP, later] / min(self._steps[earlier], self._steps[later])
