"""Group templates with like actions into skills, and say what kind of skill each is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from rapidfuzz.distance import Indel

from kitter.tasks.primitives import PRIMITIVES, verb_of
from kitter.v1 import transfer_pb2 as pb

MOST_SIMPLE_PRIMITIVES = 3
_LEAST_LIKENESS = 0.75
_CARRYING = {"move", "surround", "grasp", "lift", "insert", "release"}
_SEAT = "seat"
"""An insert under a force limit, which expects to meet something."""


def group_into_skills(tasks: Sequence[pb.Task]) -> list[str]:
    """Each task's own skill; else that of the likest task that has one; else a new one, named after its actions."""
    skills = {_outline(task): task.skill for task in reversed(tasks) if task.skill}
    for outline in (_outline(task) for task in tasks if not task.skill):
        if outline not in skills:
            likest = max(skills, key=lambda other: _likeness(outline, other), default=())
            is_alike = _likeness(outline, likest) >= _LEAST_LIKENESS
            skills[outline] = skills[likest] if is_alike else "-".join(_contacts(outline)) or "carry"
    return [task.skill or skills[_outline(task)] for task in tasks]


def describe_skills(tasks: Iterable[pb.Task], with_tools: Iterable[str] = ()) -> list[pb.Skill]:
    """`with_tools` names the templates that need a tool."""
    by_skill, tooled = defaultdict(list), set(with_tools)
    for task in tasks:
        by_skill[task.skill].append(task)
    return [
        pb.Skill(
            name=name,
            templates=sorted(task.template for task in own),
            complex=any(_primitive_count(task) > MOST_SIMPLE_PRIMITIVES for task in own),
            cooperative=any(task.template in tooled for task in own),
            fine_grained=any({_SEAT, "press"} & set(_outline(task)) for task in own),
        )
        for name, own in sorted(by_skill.items())
    ]


def kind_of(skill: pb.Skill) -> dict[str, str]:
    """Its three properties, in words."""
    return {
        "complexity": "complex" if skill.complex else "simple",
        "collaboration": "cooperative" if skill.cooperative else "native",
        "precision": "fine-grained" if skill.fine_grained else "coarse-grained",
    }


def _primitive_count(task: pb.Task) -> int:
    return sum(verb in PRIMITIVES for verb, _ in groupby(map(verb_of, task.actions)))


def _outline(task: pb.Task) -> tuple[str, ...]:
    """An action that is given in stages counts once."""
    verbs = (
        _SEAT if each.primitive == pb.PRIMITIVE_INSERT and each.force_n else verb_of(each) for each in task.actions
    )
    return tuple(verb for verb, _ in groupby(verbs))


def _contacts(outline: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(verb for verb in outline if verb not in _CARRYING))


def _likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """Every task carries its object, so the few actions that do more weigh as much as all the rest."""
    return (Indel.normalized_similarity(one, other) + Indel.normalized_similarity(_contacts(one), _contacts(other))) / 2
