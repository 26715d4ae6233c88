"""Ask a link model what a recipe lacks, and what in it is implausible.

A model ranks the answers to any question, also one that has none, such as the tool of a step done by hand. So an
answer becomes a finding only where earlier steps of the same kind bear it out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import networkx as nx

from kitter.links.graph import Fact
from kitter.links.predictor import Candidate, Predictor, Query
from kitter.recipes.facts import NEXT_STEP, OPERATION, PICKS, STEP_KIND, USES_TOOL, bare_name, recipe_facts, step_entity
from kitter.recipes.model import Recipe, Step
from kitter.recipes.precedents import Precedents

USUAL = 0.8
"""The share of earlier steps from which something is expected of the next."""

_NOUNS = {PICKS: "part", USES_TOOL: "tool", OPERATION: "operation"}
_KEYS = {PICKS: "parts", USES_TOOL: "tools", OPERATION: "operation", NEXT_STEP: "after"}


@dataclass(frozen=True)
class Finding:
    kind: str
    """`implausible`, or `missing_` and one of part, tool, operation and precedence."""
    step: str
    message: str
    fact: Fact
    """What is missing, or the likeliest correction."""
    probability: float
    because: Sequence[Fact]
    count: int = 0
    """Of a missing part, if the bill settles it."""

    @property
    def key(self) -> str:
        """The step's key that it concerns."""
        return _KEYS[self.fact[1]]


def model_findings(recipe: Recipe, predictor: Predictor) -> list[Finding]:
    """For a recipe without errors. In the order of its steps."""
    examiner = _Examiner(recipe, predictor)
    findings = [*examiner.of_steps(), *examiner.of_order()]
    left, claims = recipe.parts_left(), Counter(each.fact[2] for each in findings if each.kind == "missing_part")
    for index, finding in enumerate(findings):
        if finding.kind == "missing_part" and not left[part := finding.fact[2]] % claims[part]:
            findings[index] = replace(finding, count=left[part] // claims[part])
    order = {step.id: index for index, step in enumerate(recipe.steps)}
    return sorted(findings, key=lambda finding: order[finding.step])


class _Examiner:
    def __init__(self, recipe: Recipe, predictor: Predictor) -> None:
        self._recipe, self._model = recipe, predictor
        entities, relations = predictor.vocabulary.entities, predictor.vocabulary.relations
        learned = predictor.ranker.graph.facts.tolist()
        self._precedents = Precedents((entities[h], relations[r], entities[t]) for h, r, t in learned)
        self._kinds = self._precedents.kinds_of(recipe)
        # Under its own name, the recipe would be taken for the release of it that the model may have learned.
        self._alias = f"this {recipe.product}"
        self._facts = [
            *recipe_facts(recipe.model_copy(update={"product": self._alias})),
            *((self._entity(step), STEP_KIND, kind) for step, kind in self._kinds.items()),
        ]
        self._informed = predictor.given(self._facts) if self._kinds else predictor

    def of_steps(self) -> Iterator[Finding]:
        for step in self._recipe.steps:
            for relation in _NOUNS if step.id in self._kinds else ():
                if self._precedents.share_having(self._kinds[step.id], relation) >= USUAL:
                    yield from list(self._implausible(step, relation)) or self._missing(step, relation)

    def of_order(self) -> Iterator[Finding]:
        order: nx.DiGraph[str] = nx.DiGraph()
        order.add_nodes_from(step.id for step in self._recipe.steps)
        order.add_edges_from((earlier, step.id) for step in self._recipe.steps for earlier in step.after)
        for earlier, later in permutations(self._kinds, 2):
            is_usual = self._precedents.share_in_order(self._kinds[earlier], self._kinds[later]) >= USUAL
            if not is_usual or nx.has_path(order, earlier, later):
                continue
            claim = self._entity(earlier), NEXT_STEP, self._entity(later)
            (verdict,) = self._without(claim[::-1]).judge([claim])
            if not verdict.holds:
                continue
            fact = (step_entity(self._recipe.product, earlier), NEXT_STEP, step_entity(self._recipe.product, later))
            if nx.has_path(order, later, earlier):
                message = f"step {earlier!r} comes after {later!r}, which is implausible; likelier: before it"
                yield Finding("implausible", earlier, message, fact, verdict.probability, verdict.because)
            else:
                message = f"step {later!r} probably has to come after {earlier!r}"
                yield Finding("missing_precedence", later, message, fact, verdict.probability, verdict.because)

    def _missing(self, step: Step, relation: str) -> Iterator[Finding]:
        noun, left = _NOUNS[relation], self._recipe.parts_left()
        best = self._best(self._informed, step, relation, list(left)) if relation == PICKS and left else None
        # A part that the model has never met may be the one that takes the usual part's place.
        if best is None and (relation != PICKS or all(map(self._precedents.is_picked, [*left, *(step.parts or ())]))):
            best = self._best(self._informed, step, relation)
        if best is None:
            return
        if self._stated(step, relation) and self._share(step, relation, best.name) < USUAL:
            return
        message = f"step {step.id!r} probably needs the {noun} {bare_name(relation, best.name)!r}"
        if relation == PICKS and best.name not in left:
            message += ", of which the bill has none" + " left" * (best.name in self._recipe.parts)
        yield self._finding(f"missing_{noun}", step, message, relation, best)

    def _implausible(self, step: Step, relation: str) -> Iterator[Finding]:
        for tail in self._stated(step, relation):
            if self._share(step, relation, tail):
                continue
            without = self._without((self._entity(step.id), relation, tail))
            among = list(self._recipe.parts) if relation == PICKS else []
            if best := self._best(without, step, relation, among):
                wrong, right = (bare_name(relation, name) for name in (tail, best.name))
                message = (
                    f"step {step.id!r} has the {_NOUNS[relation]} {wrong!r}, which is implausible; likelier: {right!r}"
                )
                yield self._finding("implausible", step, message, relation, best)

    def _best(self, model: Predictor, step: Step, relation: str, among: Sequence[str] = ()) -> Candidate | None:
        """The model's answer, if it is sure and the answer has a precedent."""
        (ranking,) = model.rank([Query(self._entity(step.id), relation, None, among)], top=1)
        sure = (best for best in ranking if best.probability >= model.card.threshold)
        return next((best for best in sure if self._share(step, relation, best.name)), None)

    def _without(self, doubted: Fact) -> Predictor:
        return self._model.given(fact for fact in self._facts if fact != doubted)

    def _finding(self, kind: str, step: Step, message: str, relation: str, best: Candidate) -> Finding:
        fact = (step_entity(self._recipe.product, step.id), relation, best.name)
        return Finding(kind, step.id, message, fact, best.probability, best.because)

    def _stated(self, step: Step, relation: str) -> list[str]:
        asked = self._entity(step.id), relation
        return [fact[2] for fact in self._facts if fact[:2] == asked]

    def _share(self, step: Step, relation: str, tail: str) -> float:
        return self._precedents.share(self._kinds[step.id], relation, tail)

    def _entity(self, step: str) -> str:
        return step_entity(self._alias, step)
