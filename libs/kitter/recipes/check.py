"""Find what is wrong with a recipe, and where."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from kitter.errors import BadInput, unknown_name
from kitter.files.documents import Keys
from kitter.recipes.model import Recipe


@dataclass(frozen=True)
class Problem:
    kind: str
    message: str
    keys: Keys = ()
    severity: Literal["error", "warning"] = "error"


def find_problems(recipe: Recipe) -> list[Problem]:
    return [*_precedence_problems(recipe), *_part_problems(recipe), *_evidence_problems(recipe)]


def refuse_errors(problems: list[Problem]) -> None:
    if errors := [problem.message for problem in problems if problem.severity == "error"]:
        raise BadInput("\n".join(errors))


def _precedence_problems(recipe: Recipe) -> Iterator[Problem]:
    if not recipe.steps:
        yield Problem("no_steps", "the recipe has no steps", ("steps",))
    index_of: dict[str, int] = {}
    for index, step in enumerate(recipe.steps):
        if index_of.setdefault(step.id, index) != index:
            message = f"repeated step id {step.id!r}: steps {index_of[step.id] + 1} and {index + 1} both have it"
            yield Problem("repeated_step", message, ("steps", index, "id"))
    for index, step in enumerate(recipe.steps):
        for earlier in step.after:
            if earlier not in index_of:
                message = f"step {step.id!r} comes after an {unknown_name('step', earlier, index_of)}"
                yield Problem("unknown_step", message, ("steps", index, "after"))
    try:
        TopologicalSorter({step.id: step.after for step in recipe.steps}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        yield Problem("cycle", f"the steps form a cycle: {' -> '.join(cycle)}", ("steps", index_of[cycle[0]], "after"))


def _part_problems(recipe: Recipe) -> Iterator[Problem]:
    totals = recipe.parts_used()
    has_gaps = any(step.parts is None for step in recipe.steps)
    so_far: Counter[str] = Counter()
    for index, step in enumerate(recipe.steps):
        if step.parts is None:
            message = (
                f"step {step.id!r} does not give its parts, so they will be predicted; write 'parts: {{}}' for none"
            )
            yield Problem("parts_unknown", message, ("steps", index), "warning")
        for part, count in (dict.fromkeys(step.works_on, 0) | (step.parts or {})).items():
            keys = ("steps", index, "parts", part)
            if part not in recipe.parts:
                yield Problem(
                    "unknown_part", f"step {step.id!r} uses an {unknown_name('part', part, recipe.parts)}", keys
                )
            elif not totals[part] and not has_gaps:
                message = f"step {step.id!r} works on {part!r}, which no step takes; give one step a count above 0"
                yield Problem("never_taken", message, keys)
            elif so_far[part] <= (listed := recipe.parts[part].quantity) < so_far[part] + count:
                message = (
                    f"more of {part!r} used than listed: the steps use {totals[part]} and its quantity is {listed}; "
                    f"step {step.id!r} is the first to go over"
                )
                yield Problem("too_many_used", message, keys)
            so_far[part] += count
    if not has_gaps:
        for part, count in recipe.parts_left().items():
            yield Problem("part_left_over", f"no step uses {count} of {part!r}", ("parts", part), "warning")


def _evidence_problems(recipe: Recipe) -> Iterator[Problem]:
    by_operator = {name for name, part in recipe.parts.items() if part.supply == "operator"}
    for index, step in enumerate(recipe.steps):
        keys = ("steps", index, "evidence")
        if bool(step.limits) != (step.evidence == "value") and step.evidence:
            cause = "has limits, so its evidence is 'value'" if step.limits else "has no 'limits' for its values"
            yield Problem("no_evidence", f"step {step.id!r} {cause}", keys)
        if len({quantity.casefold() for quantity in step.limits}) < len(step.limits):
            yield Problem("repeated_limit", f"step {step.id!r} limits one quantity twice", ("steps", index, "limits"))
        for part in (part for part in step.hides if part not in recipe.parts):
            message = f"step {step.id!r} hides an {unknown_name('part', part, recipe.parts)}"
            yield Problem("unknown_part", message, ("steps", index, "hides"))
        if step.parts is None:
            continue
        if step.evidence == "fixture" and not step.parts.keys().isdisjoint(step.hides):
            yield Problem(
                "no_evidence", f"step {step.id!r} hides its own part from the fixture; use other evidence", keys
            )
        if step.evidence == "fixture" and not step.parts:
            yield Problem("no_evidence", f"step {step.id!r} puts no part on the fixture; use 'evidence: touch'", keys)
        if step.evidence == "tray" and step.parts.keys() <= by_operator:
            yield Problem("no_evidence", f"step {step.id!r} takes no part from the tray; use other evidence", keys)
