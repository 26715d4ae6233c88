"""Templates and instances as facts, in the six layers: scene, object, agent, task, action and skill."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from kitter.knowledge.facts import link_of, statement
from kitter.tasks.primitives import PRIMITIVES, site_of, state_of, verb_of
from kitter.tasks.skills import describe_skills, kind_of
from kitter.tasks.templates import Template
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.experience_pb2 import Instance
from kitter.v1.graph_pb2 import Fact
from kitter.v1.moves_pb2 import Outcome

TEMPLATES_SOURCE = "templates"
CELL_SOURCE = "cell:"
INSTANCE = "instance:"

_Named = tuple[str, str]
"""An entity and its type. A part has none here, since a recipe gives it a narrower one."""
_Stated = tuple[_Named, str, _Named]

_NEIGHBOURS = ("has_hypernym", "has_material", "has_ingredient")
_ROBOT = "robot:arm", "robot"
_TOWARDS = {"lift": "acts_from", "pull": "acts_from", "grasp": "acts_from", "insert": "acts_into", "press": "acts_onto"}
_TOWARDS |= {"release": "acts_onto", "surround": "acts_beside", "push": "acts_beside"}


def template_facts(templates: Mapping[str, Template]) -> list[Fact]:
    """The ontology's primitives and skills, and each template."""
    stated: list[_Stated] = [
        ((f"action:{verb}", "action"), "has_property", _value(name, value))
        for verb, properties in PRIMITIVES.items()
        for name, values in properties._asdict().items()
        for value in values
    ]
    tasks = {name: template.task(name) for name, template in templates.items()}
    for skill in describe_skills(tasks.values(), (name for name, template in templates.items() if template.tools)):
        stated += (((f"skill:{skill.name}", "skill"), "has_property", _value(*each)) for each in kind_of(skill).items())
    for name, template in templates.items():
        own, thing = _template(name), (template.object.name, "")
        stated += _of_task(name, tasks[name])
        stated += ((own, "acts_with", (f"tool:{tool}", "tool")) for tool in template.tools)
        stated += ((thing, "has_photo", (f"file:{photo}", "asset")) for photo in template.object.photos)
        if template.object.mesh:
            stated.append((thing, "has_mesh", (f"file:{template.object.mesh}", "asset")))
        if template.scene:
            stated.append((own, "located_in", _scene(template.scene)))
    return _facts(stated, TEMPLATES_SOURCE)


def approval_facts(task: pb.Task, cell: str) -> list[Fact]:
    """A transferred task becomes a template of its own."""
    own = _template(task.id)
    stated = [*_of_task(task.id, task), (own, "transferred_from", _template(task.template))]
    return _facts([*stated, (own, "approved_in", _scene(cell))], CELL_SOURCE + cell)


def instance_facts(instance: Instance) -> list[Fact]:
    task, own = instance.task, (INSTANCE + instance.id, "task_instance")
    is_transferred = task.standing in (pb.STANDING_APPROVED, pb.STANDING_PROVEN)
    result = Outcome.Name(instance.outcome).removeprefix("OUTCOME_").lower()
    stated = [
        (own, "instanceof", _template(task.id if is_transferred else task.template or task.id)),
        (own, "located_in", _scene(instance.cell)),
        (own, "started_at", _value("time", instance.started.ToDatetime().isoformat(timespec="seconds") + "Z")),
        (own, "lasted", _value("seconds", f"{instance.duration_s:.1f}")),
        (own, "has_result", _value("result", result)),
    ]
    return _facts(stated, CELL_SOURCE + instance.cell)


def neighbours_in(facts: Iterable[Fact]) -> dict[str, dict[str, str]]:
    """Each object's hypernym, material and ingredients as properties."""
    found: dict[str, dict[str, str]] = {}
    for head, relation, tail in sorted({link_of(fact.triple) for fact in facts}):
        if relation in _NEIGHBOURS:
            own, name = found.setdefault(head, {}), relation.removeprefix("has_")
            own[name] = ", ".join(filter(None, (own.get(name), tail.removeprefix("concept:"))))
    return found


def _of_task(name: str, task: pb.Task) -> Iterator[_Stated]:
    workpiece, own = task.workpiece, _template(name)
    thing, concept = (workpiece.name, ""), (f"task:{task.skill}/{workpiece.name}", "task")
    yield own, "templateof", concept
    yield concept, "applies_skill", (f"skill:{task.skill}", "skill")
    yield concept, "acts_on", thing
    yield _ROBOT, "performs", own
    physical = {
        "size_mm": "x".join(f"{1000 * length_m:g}" for length_m in workpiece.size_m),
        "mass_g": f"{1000 * workpiece.mass_kg:g}",
        "fragile": "yes" if workpiece.fragile else "no",
    }
    yield from ((thing, "has_property", _value(*entry)) for entry in {**workpiece.properties, **physical}.items())
    for relation, conditions in (("initial_state", task.initial), ("final_state", task.final)):
        yield from ((own, relation, (f"state:{state_of(each)}", "task_state")) for each in conditions)
    steps = [(f"{own[0]}/{number}", "action_template") for number in range(1, len(task.actions) + 1)]
    yield own, "first_action", steps[0]
    yield own, "last_action", steps[-1]
    yield from ((step, "next_action", following) for step, following in pairwise(steps))
    for step, action in zip(steps, task.actions, strict=True):
        yield own, "has_action", step
        yield step, "templateof", (f"action:{verb_of(action)}", "action")
        yield step, "acts_on", thing
        yield step, _TOWARDS.get(verb_of(action), "acts_to"), _scene(site_of(action))


def _template(name: str) -> _Named:
    return f"template:{name}", "task_template"


def _scene(name: str) -> _Named:
    return f"scene:{name}", "scene"


def _value(name: str, value: str) -> _Named:
    return f"{name}:{value}", "property_value"


def _facts(stated: list[_Stated], source: str) -> list[Fact]:
    return [
        statement((head, relation, tail), source=source, head_type=head_type, tail_type=tail_type)
        for (head, head_type), relation, (tail, tail_type) in dict.fromkeys(stated)
    ]
