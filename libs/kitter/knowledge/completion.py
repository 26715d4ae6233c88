"""Carry review's decisions about a product's steps into its recipe."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from kitter.errors import BadInput
from kitter.knowledge.facts import ACCEPTED, REJECTED, Link, id_of, link_of
from kitter.recipes.check import find_problems, refuse_errors
from kitter.recipes.facts import NEXT_STEP, OPERATION, PICKS, USES_MATERIAL, USES_TOOL, WORKS_ON, bare_name, step_entity
from kitter.recipes.model import Recipe
from kitter.v1.graph_pb2 import Fact

_LISTS = {USES_TOOL: "tools", USES_MATERIAL: "materials"}
_Step = dict[str, Any]


def completed(recipe: Recipe, facts: Iterable[Fact]) -> Recipe:
    """`recipe` with what review accepted, and without what review rejected while the recipe was unsure of it."""
    reviewed = sorted((fact for fact in facts if fact.reviewer), key=lambda f: (f.reviewed_at, link_of(f.triple)))
    accepted: dict[Link, int] = {}
    for fact in reviewed:
        if fact.status == ACCEPTED:
            accepted[link_of(fact.triple)] = fact.count or accepted.get(link_of(fact.triple), 0)
    rejected = {link_of(fact.triple) for fact in reviewed if fact.status == REJECTED} - accepted.keys()
    fields = recipe.model_dump(mode="json")
    steps = {step_entity(recipe.product, step["id"]): step for step in fields["steps"]}
    for link in (*sorted(rejected), *accepted):
        if link[0] in steps:
            _settle_doubt(steps[link[0]], link, accepted.get(link))
    for head, relation, tail in accepted:
        if head not in steps:
            continue
        if relation in _LISTS:
            _include(steps[head][_LISTS[relation]], bare_name(relation, tail))
        elif relation == OPERATION:
            steps[head]["operation"] = steps[head]["operation"] or bare_name(relation, tail)
        elif relation == NEXT_STEP and tail in steps:
            _include(steps[tail]["after"], steps[head]["id"])
        elif relation == WORKS_ON and steps[head]["parts"] is not None:
            steps[head]["parts"].setdefault(tail, 0)
    _add_parts(recipe, steps, {link: n for link, n in accepted.items() if link[1] == PICKS and link[0] in steps})
    _hand_on(recipe, fields["steps"])
    try:
        result = Recipe.model_validate(fields)
        refuse_errors(find_problems(result))
    except (ValidationError, BadInput) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise BadInput(f"what review accepted does not fit {recipe.product!r}: {cause}") from error
    return result


def _include(names: list[str], name: str) -> None:
    if name not in names:
        names.append(name)


def _settle_doubt(step: _Step, link: Link, count: int | None) -> None:
    """`count` is None for a rejection. What the recipe states without doubt is the engineer's word, and stays."""
    _, relation, tail = link
    name = bare_name(relation, tail)
    doubting = [each for each in step["sentences"] if any(doubt["name"] == name for doubt in each["doubts"])]
    if not doubting or relation not in (PICKS, WORKS_ON, *_LISTS):
        return
    for sentence in doubting:
        sentence["doubts"] = [doubt for doubt in sentence["doubts"] if doubt["name"] != name]
        if count is None:
            sentence["names"] = [each for each in sentence["names"] if each != name]
    if relation in _LISTS:
        step[_LISTS[relation]] = [each for each in step[_LISTS[relation]] if each != name or count is not None]
    elif name in (step["parts"] or {}):
        if count is None:
            del step["parts"][name]
        elif count:
            step["parts"][name] = count


def _add_parts(recipe: Recipe, steps: dict[str, _Step], picks: dict[Link, int]) -> None:
    """Picks without a count share what the bill has left, if that comes out even."""
    new = {link: count for link, count in picks.items() if not (steps[link[0]]["parts"] or {}).get(link[2])}
    left = Counter({name: part.quantity for name, part in recipe.parts.items()})
    for step in steps.values():
        left.subtract(step["parts"] or {})
    for (_, _, part), count in new.items():
        left[part] -= count
    claims = Counter(part for (_, _, part), count in new.items() if not count)
    for link, count in new.items():
        step, part = steps[link[0]], link[2]
        if not count and part in recipe.parts:
            count, remainder = divmod(left[part], claims[part])
            if count < 1 or remainder:
                raise BadInput(
                    f"the bill does not settle how many of {part!r} the step {step['id']!r} takes; "
                    f"say so with: kitter review accept {id_of(link)} --count N"
                )
        step["parts"] = {**(step["parts"] or {}), part: count or 1}


def _hand_on(recipe: Recipe, steps: list[_Step]) -> None:
    """A part that no step takes any longer is taken by the first that works on it."""
    counts = [step["parts"] for step in steps if step["parts"]]
    for name, part in recipe.parts.items():
        naming = [own for own in counts if name in own]
        if naming and not any(own[name] for own in naming):
            naming[0][name] = part.quantity
