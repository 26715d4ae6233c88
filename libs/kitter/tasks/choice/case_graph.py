"""Tasks as a knowledge graph, for the paper's methods."""

import math
from collections.abc import Iterator, Sequence

from kitter.links.graph import Fact
from kitter.tasks.cases import Case, KnownCase
from kitter.tasks.choice.attributes import properties_of

TASK, OBJECT = "task:", "object:"
ACTS_ON, HAS_ACTION = "acts_on", "has_action"


def task_entities(count: int, first: int = 0) -> list[str]:
    return [f"{TASK}{number}" for number in range(first, first + count)]


def case_facts(cases: Sequence[Case], first: int = 0) -> Iterator[Fact]:
    """All that is known of a task before its actions are. Each has an object of its own, numbered from `first`."""
    for task, case in zip(task_entities(len(cases), first), cases, strict=True):
        thing = OBJECT + task.removeprefix(TASK)
        yield task, ACTS_ON, thing
        yield task, "applies_skill", f"skill:{case.skill_key}"
        yield from ((task, "initial_state", f"state:{state}") for state in case.before)
        yield from ((task, "final_state", f"state:{state}") for state in case.after)
        if case.group:
            yield task, "located_in", f"scene:{case.group}"
        for name, value in properties_of(case).items():
            yield thing, f"has:{name}", f"value:{name}:{value if isinstance(value, str) else _magnitude(value)}"


def action_facts(known: Sequence[KnownCase]) -> Iterator[Fact]:
    for task, case in zip(task_entities(len(known)), known, strict=True):
        yield from ((task, HAS_ACTION, f"action:{verb}:{name or ''}") for verb, name in dict.fromkeys(case.pattern))


def _magnitude(number: float) -> str:
    """A graph has no numbers, so those within a factor of about two are one entity."""
    return f"{'-' * (number < 0)}2^{math.frexp(number)[1]}" if number else "0"
