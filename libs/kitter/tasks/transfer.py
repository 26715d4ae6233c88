"""Copy the nearest template, and adapt its grip to the new object."""

import math
from collections.abc import Mapping

from kitter.errors import BadInput, NotFound, unknown_name
from kitter.tasks.templates import KnownObject, Template, TemplateAction
from kitter.v1.transfer_pb2 import Action, Primitive, Site, Task, Workpiece

# A Robotiq 2F-85.
STROKE_M = 0.085
FINGER_REACH_M = 0.05
FORCE_RANGE_N = (20.0, 235.0)

LEAST_CONFIDENCE = 0.15
_FRAGILITY_DISTANCE = 1.0
"""Differing in fragility counts as much as differing by a factor of e in every size."""
_FINGER_ROOM_M = 0.006


def transfer(skill: str, workpiece: Workpiece, templates: Mapping[str, Template]) -> Task:
    """The actions for `workpiece`, from its own template or else the nearest one of that skill."""
    if len(workpiece.size_m) not in (0, 3) or not all(0 < size_m < math.inf for size_m in workpiece.size_m):
        raise BadInput(f"the size of {workpiece.name!r} must be three positive lengths")
    if workpiece.HasField("mass_kg") and not 0 < workpiece.mass_kg < math.inf:
        raise BadInput(f"the mass of {workpiece.name!r} must be positive")
    of_skill = {name: template for name, template in templates.items() if template.skill == skill}
    if not of_skill:
        raise NotFound(unknown_name("skill", skill, {template.skill for template in templates.values()}))
    own = {name: template for name, template in of_skill.items() if template.object.name == workpiece.name}
    if not own and not workpiece.size_m:
        raise NotFound(f"{workpiece.name!r} has no template, and no size to find the nearest by; give its size_mm")

    name, template = min((own or of_skill).items(), key=lambda entry: _distance(workpiece, entry[1].object))
    confidence = math.exp(-_distance(workpiece, template.object))
    if confidence < LEAST_CONFIDENCE:
        raise NotFound(f"no template is near enough to {workpiece.name!r}; the nearest is {name!r}")
    whole = Workpiece(
        name=workpiece.name,
        size_m=workpiece.size_m or [size_mm / 1000 for size_mm in template.object.size_mm],
        mass_kg=workpiece.mass_kg or template.object.mass_g / 1000,
        fragile=workpiece.fragile,
    )
    if whole.size_m[1] + _FINGER_ROOM_M > STROKE_M:
        raise NotFound(f"{workpiece.name!r} is {whole.size_m[1] * 1000:.0f} mm wide, too wide for the gripper")
    actions = [_adapted(action, template.object, whole) for action in template.actions]
    return Task(skill=skill, workpiece=whole, actions=actions, template=name, confidence=confidence)


def _distance(workpiece: Workpiece, known: KnownObject) -> float:
    """By ratios, so that 10 mm matters more to a nut than to a cover. A property that is not given is left out."""
    ratios = [size_m * 1000 / size_mm for size_m, size_mm in zip(workpiece.size_m, known.size_mm, strict=False)]
    if workpiece.mass_kg:
        ratios.append((workpiece.mass_kg * 1000 / known.mass_g) ** (1 / 3))
    spread = math.sqrt(sum(math.log(ratio) ** 2 for ratio in ratios) / len(ratios)) if ratios else 0.0
    return spread + _FRAGILITY_DISTANCE * (workpiece.fragile != known.fragile)


def _adapted(action: TemplateAction, known: KnownObject, workpiece: Workpiece) -> Action:
    adapted = Action(
        primitive=Primitive.Value(f"PRIMITIVE_{action.do.upper()}"),
        site=Site.Value(f"SITE_{action.at.upper()}"),
        height_m=action.height_mm / 1000,
        speed_share=action.speed_share,
    )
    _, width_m, height_m = workpiece.size_m
    if action.do in ("surround", "insert"):  # The palm must not meet the top of a tall object.
        adapted.height_m += max(0.0, height_m - max(FINGER_REACH_M, known.size_mm[2] / 1000))
    if action.do in ("surround", "release"):  # The fingers keep their clearance on each side.
        adapted.opening_m = min(STROKE_M, width_m + (action.opening_mm - known.size_mm[1]) / 1000)
    if action.do == "grasp":  # Friction has to carry the weight; but a fragile thing is never gripped harder.
        share = workpiece.mass_kg * 1000 / known.mass_g
        force_n = action.force_n * (min(share, 1) if workpiece.fragile else share)
        adapted.force_n = min(max(force_n, FORCE_RANGE_N[0]), FORCE_RANGE_N[1])
    return adapted
