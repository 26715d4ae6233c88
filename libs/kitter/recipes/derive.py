"""Draft a variant's recipe from another product's recipe and the variant's own bill."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from kitter.alignment import align_names
from kitter.recipes.facts import PICKS, step_entity
from kitter.recipes.findings import Finding
from kitter.recipes.model import Part, Recipe, Step

LEAST_LIKENESS = 0.6
"""Of two names without their sizes, for one part to be taken for the other's replacement."""
_SURE_MATCH = 0.9


@dataclass(frozen=True)
class PredictedPart:
    step: str
    part: str
    count: int
    """0 if the bill does not settle it."""
    probability: float
    because: Sequence[tuple[str, str, str]]
    by_model: bool = False
    """Otherwise it follows from the base recipe."""


def derive(
    base: Recipe, product: str, bill: Mapping[str, Part], consult: Callable[[Recipe], Sequence[Finding]]
) -> tuple[Recipe, list[PredictedPart]]:
    """A step that the new bill leaves in doubt gets no parts. What it probably takes is returned beside the draft."""
    parts = _under_known_ids(base, bill)
    steps = [_carried_over(step, base, parts) for step in base.steps]
    draft = base.model_copy(
        update={"product": product, "family": base.family or base.product, "parts": parts, "steps": tuple(steps)}
    )
    gaps = {step.id for step in steps if step.parts is None}
    left = draft.parts_left()
    predicted = [
        PredictedPart(each.step, each.fact[2], each.count, each.probability, each.because, by_model=True)
        for each in consult(draft)
        if each.kind == "missing_part" and each.step in gaps and each.fact[2] in left
    ]
    added = [name for name in parts if name not in base.parts and all(each.part != name for each in predicted)]
    for step in base.steps:
        if step.id in gaps:
            known = {each.part for each in predicted if each.step == step.id}
            predicted += (each for each in _from_base(step, base, parts, added, known) if each.part not in known)
    if all(any(each.part == part for each in predicted) for part in left):
        had_parts = {step.id for step in base.steps if step.parts}
        draft = _without_steps(draft, gaps & had_parts - {each.step for each in predicted})
    order = {step.id: index for index, step in enumerate(base.steps)}
    return draft, sorted(predicted, key=lambda each: order[each.step])


def _under_known_ids(base: Recipe, bill: Mapping[str, Part]) -> dict[str, Part]:
    """A part that the base has keeps its id there, which bins and models know, and all that a bill does not say."""
    names = ([part.name for part in parts.values()] for parts in (bill, base.parts))
    matches = {(match.left, match.right) for match in align_names(*names, least=_SURE_MATCH)}
    tests: list[Callable[[str, str], object]] = [
        lambda new, old: bill[new].number and bill[new].number == base.parts[old].number,
        lambda new, old: bill[new].name.casefold() == base.parts[old].name.casefold(),
        lambda new, old: (bill[new].name, base.parts[old].name) in matches,
        lambda new, old: new == old and bill[new].name.casefold().replace(" ", "-") == old,
    ]
    known: dict[str, str] = {}
    free = dict.fromkeys(base.parts)
    for test in tests:
        for new in (new for new in bill if new not in known):
            numbered_alike = (old for old in free if len({bill[new].number, base.parts[old].number} - {None}) < 2)
            if old := next((old for old in numbered_alike if test(new, old)), None):
                known[new] = old
                del free[old]
    parts = {}
    for new, part in bill.items():
        if old := known.get(new):
            parts[old] = base.parts[old].model_copy(
                update=part.model_dump(exclude_defaults=True) | {"sources": part.sources}
            )
        else:
            while new in base.parts or new in parts:
                new += "-new"
            parts[new] = part
    return parts


def _scaled(count: int, old: Part, new: Part) -> int:
    """A step's share of a changed total, or 0 if that is no whole number."""
    scaled, remainder = divmod(count * new.quantity, old.quantity)
    return 0 if remainder else scaled


def _carried_over(step: Step, base: Recipe, parts: Mapping[str, Part]) -> Step:
    counts = {
        part: _scaled(count, base.parts[part], parts[part]) if part in parts else 0
        for part, count in (step.parts or {}).items()
    }
    if step.parts is None or not all(counts.values()):
        return step.model_copy(update={"parts": None, "works_on": ()})
    return step.model_copy(update={"parts": counts, "works_on": tuple(p for p in step.works_on if p in parts)})


def _from_base(
    step: Step, base: Recipe, parts: Mapping[str, Part], added: Sequence[str], known: set[str]
) -> Iterator[PredictedPart]:
    """The step's parts that the bill still has, and for each that is gone, the new part with the likest name."""
    for old, count in (step.parts or {}).items():
        because = [(step_entity(base.product, step.id), PICKS, old)]
        if old in parts:
            yield PredictedPart(step.id, old, _scaled(count, base.parts[old], parts[old]), 1, because)
        elif added and not known - base.parts.keys():
            likeness, new = max((_likeness(base.parts[old], parts[new]), new) for new in added)
            rivals = (_likeness(part, parts[new]) for name, part in base.parts.items() if name not in parts)
            if likeness >= max(LEAST_LIKENESS, *rivals):
                yield PredictedPart(step.id, new, _scaled(count, base.parts[old], parts[new]), likeness, because)


def _likeness(one: Part, other: Part) -> float:
    """Mostly by the words, and by the sizes only to break a tie."""
    names = one.name.casefold(), other.name.casefold()
    words = [" ".join(re.findall(r"\b[^\W\d]+\b", name)) for name in names]
    return round((0.8 * fuzz.token_set_ratio(*words) + 0.2 * fuzz.ratio(*names)) / 100, 3)


def _without_steps(recipe: Recipe, gone: set[str]) -> Recipe:
    """What came after a step that is gone still comes after what came before it."""
    after = {step.id: step.after for step in recipe.steps}
    for step in gone:
        for later, earlier in after.items():
            bridged = (each for name in earlier for each in (after[step] if name == step else (name,)))
            after[later] = tuple(dict.fromkeys(bridged))
    steps = (step.model_copy(update={"after": after[step.id]}) for step in recipe.steps if step.id not in gone)
    return recipe.model_copy(update={"steps": tuple(steps)})
