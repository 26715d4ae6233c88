"""Find the template that is nearest for an object, and adapt it."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from pydantic import JsonValue

from kitter.errors import BadInput, NotFound, unknown_name
from kitter.files.names import check_text
from kitter.links.arrays import Ints
from kitter.tasks.adaptation import adapted
from kitter.tasks.cases import MAX_PROPERTIES, Case, KnownCase, Step
from kitter.tasks.choice.deciding import Deciding
from kitter.tasks.choice.gcn import Gcn
from kitter.tasks.choice.nearest import SHARPNESS
from kitter.tasks.choice.patterns import Patterns, softmax
from kitter.tasks.primitives import site_of, verb_of
from kitter.tasks.templates import Template
from kitter.v1 import transfer_pb2 as pb

LEAST_NEARNESS = 0.15
SAME_SIZE_SHARE = 0.1
"""A template is an object's own if it has its name and fragility, and each length to within this."""
_FRAGILITY_DISTANCE = 1.0
"""Differing in fragility counts as much as differing by a factor of e in every size."""
_LENGTHS = ("length", "width", "height")

Neighbours = Mapping[str, Mapping[str, str]]
"""By object, the properties that the graph knows of it."""


def transfer(skill: str, workpiece: pb.Workpiece, templates: Mapping[str, Template]) -> pb.Task:
    """The actions for `workpiece`, with no regard to any cell: not rehearsed, and without a standing."""
    return candidates(skill, workpiece, [template.task(name) for name, template in templates.items()], {})[0]


def candidates(
    skill: str, workpiece: pb.Workpiece, sources: Sequence[pb.Task], neighbours: Neighbours, model: Gcn | None = None
) -> list[pb.Task]:
    """From its own source, or else from each that is near enough, the best first. Raises NotFound if none is.

    With a `model`, that says which actions suit the object, in place of the properties that decide them.
    """
    _check(workpiece)
    rows = [row for row, task in enumerate(sources) if task.skill == skill]
    if not rows:
        raise NotFound(unknown_name("skill", skill, {task.skill for task in sources}))
    if own := [sources[row] for row in rows if is_own(sources[row], workpiece)]:
        return [_rated(min(own, key=lambda task: _distance(workpiece, task.workpiece)), workpiece, 1.0, ["name"])]
    if not workpiece.size_m:
        raise NotFound(f"{workpiece.name!r} has no template, and no size to find the nearest by; give its size_mm")

    case = as_case(skill, _with(neighbours, workpiece))
    told = [pb.Task(skill=t.skill, workpiece=_with(neighbours, t.workpiece), actions=t.actions) for t in sources]
    if model:
        known = [as_known_case(told[row]) for row in rows]
        patterns, deciders = Patterns(known).of_known, ["model"]
        shares = np.bincount(patterns, softmax(SHARPNESS * model.likeness(known)([case])[0]))
    else:
        deciding, pattern_of = _learned(tuple(task.SerializeToString(deterministic=True) for task in told))
        expected = list(deciding.expect([case], np.ones((1, len(sources)), bool)))
        patterns, deciders = pattern_of[rows], list(deciding.deciders(case))
        shares = np.exp(deciding.log_shares(expected)[0])
    shares = shares[patterns] / shares[np.unique(patterns)].sum()
    nearness = np.exp([-_distance(workpiece, sources[row].workpiece) for row in rows])
    order = np.argsort(-shares * nearness, kind="stable")
    ranked = [sources[rows[index]] for index in order]
    reasons = [*deciders, *_nearer_in(workpiece, [task.workpiece for task in ranked])] or ["size"]
    found = [
        _rated(task, workpiece, shares[index] * nearness[index], reasons)
        for task, index in zip(ranked, order, strict=True)
        # Actions that the object's properties speak against are no second choice.
        if nearness[index] >= LEAST_NEARNESS and shares[index] >= shares.max() / 2
    ]
    if not found:
        raise NotFound(f"no template is near enough to {workpiece.name!r}; the nearest is {ranked[0].template!r}")
    return found


def is_own(template: pb.Task, workpiece: pb.Workpiece) -> bool:
    known = template.workpiece
    lengths = zip(workpiece.size_m, known.size_m, strict=False)
    is_alike = known.fragile >= workpiece.fragile and all(abs(new / old - 1) <= SAME_SIZE_SHARE for new, old in lengths)
    return known.name == workpiece.name and is_alike


def as_case(skill: str, workpiece: pb.Workpiece) -> Case:
    measured: dict[str, JsonValue] = dict(zip(_LENGTHS, workpiece.size_m, strict=False))
    measured |= {"mass": workpiece.mass_kg or None, "fragility": workpiece.fragile}
    properties = {**workpiece.properties, **measured}
    return Case(task=workpiece.name, object=workpiece.name, skill=skill, goal=(), properties=properties)


def as_known_case(task: pb.Task) -> KnownCase:
    """Its verbs have the forces that adaptation leaves as they are, so that what decides those is found too."""
    forces_n = (0 if action.primitive == pb.PRIMITIVE_GRASP else action.force_n for action in task.actions)
    steps = (
        Step(verb=f"{verb_of(action)} {force_n:g}", object=f"@{site_of(action)}")
        for action, force_n in zip(task.actions, forces_n, strict=True)
    )
    return KnownCase(
        **dict(as_case(task.skill, task.workpiece), task=task.template[:200] or task.skill, actions=tuple(steps))
    )


def _with(neighbours: Neighbours, workpiece: pb.Workpiece) -> pb.Workpiece:
    """Only for choosing. A task keeps its object as it was given, so that enriching the graph ends no approval."""
    known = pb.Workpiece(properties=neighbours.get(workpiece.name))
    known.MergeFrom(workpiece)
    return known


@lru_cache(maxsize=4)
def _learned(sources: tuple[bytes, ...]) -> tuple[Deciding, Ints]:
    """What decides the actions among these tasks, and the number of each one's pattern."""
    known = [as_known_case(pb.Task.FromString(source)) for source in sources]
    patterns = Patterns(known)
    return Deciding(known, patterns), patterns.of_known


def _rated(template: pb.Task, workpiece: pb.Workpiece, confidence: float, reasons: Sequence[str]) -> pb.Task:
    task = adapted(template, workpiece)
    task.confidence, task.decided_by[:] = confidence, list(dict.fromkeys(reasons))
    return task


def _check(workpiece: pb.Workpiece) -> None:
    if not workpiece.name.strip() or len(workpiece.properties) > MAX_PROPERTIES // 2:
        raise BadInput(f"an object needs a name, and has at most {MAX_PROPERTIES // 2} properties")
    for what, text in (("name", workpiece.name), *(("property", f"{k}={v}") for k, v in workpiece.properties.items())):
        check_text(f"object's {what}", text)
    if len(workpiece.size_m) not in (0, 3) or not all(0 < size_m < math.inf for size_m in workpiece.size_m):
        raise BadInput(f"the size of {workpiece.name!r} must be three positive lengths")
    if workpiece.HasField("mass_kg") and not 0 < workpiece.mass_kg < math.inf:
        raise BadInput(f"the mass of {workpiece.name!r} must be positive")


def _gaps(workpiece: pb.Workpiece, known: pb.Workpiece) -> dict[str, float]:
    """By ratios, so that 10 mm matters more to a nut than to a cover. A property that is not given is left out."""
    lengths = zip(_LENGTHS, workpiece.size_m, known.size_m, strict=False)
    gaps = {name: abs(math.log(new) - math.log(old)) for name, new, old in lengths}
    if workpiece.mass_kg:
        gaps["mass"] = abs(math.log(workpiece.mass_kg) - math.log(known.mass_kg)) / 3
    return gaps


def _distance(workpiece: pb.Workpiece, known: pb.Workpiece) -> float:
    gaps = _gaps(workpiece, known).values()
    spread = math.hypot(*gaps) / math.sqrt(len(gaps) or 1)
    return spread + _FRAGILITY_DISTANCE * (workpiece.fragile != known.fragile)


def _nearer_in(workpiece: pb.Workpiece, ranked: Sequence[pb.Workpiece]) -> list[str]:
    """The two properties in which the first is most ahead of the second."""
    gaps = [
        {**_gaps(workpiece, known), "fragility": _FRAGILITY_DISTANCE * (workpiece.fragile != known.fragile)}
        for known in ranked[:2]
    ]
    leads = {name: gaps[-1][name] - gap for name, gap in gaps[0].items()}
    return sorted((name for name in leads if leads[name] > 0), key=lambda name: -leads[name])[:2]
