"""Task templates: the actions that perform one skill on one known object."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from kitter.errors import BadInput
from kitter.files.documents import Document, YamlFile, to_yaml
from kitter.recipes.model import Name, Text
from kitter.tasks.skills import group_into_skills
from kitter.v1 import transfer_pb2 as pb

MAX_ACTIONS = 100
MAX_TEMPLATES = 2_000

Do = Literal["move", "surround", "push", "pull", "lift", "insert", "press", "rotate", "grasp", "release"]
State = Literal["gripper_empty", "held", "at_source", "at_target", "target_free", "seated"]

_NEEDS = {"press": "force_n", "rotate": "angle_deg", "push": "offset_mm", "pull": "offset_mm"}


class KnownObject(Document):
    name: Name
    size_mm: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    mass_g: PositiveFloat
    fragile: bool = False
    properties: dict[Name, Name] = Field(default_factory=dict)
    photos: tuple[Text, ...] = ()
    mesh: Text | None = None
    """Both are paths from the template's file."""

    def workpiece(self) -> pb.Workpiece:
        return pb.Workpiece(
            name=self.name,
            size_m=[length_mm / 1000 for length_mm in self.size_mm],
            mass_kg=self.mass_g / 1000,
            fragile=self.fragile,
            properties=self.properties,
        )


class TemplateAction(Document):
    do: Do
    at: Literal["source", "target"]
    height_mm: NonNegativeFloat = 0
    opening_mm: NonNegativeFloat = 0
    force_n: NonNegativeFloat = 0
    speed_share: Annotated[float, Field(gt=0, le=1)] = 1
    offset_mm: tuple[float, float, float] | None = None
    angle_deg: float = 0
    radius_mm: NonNegativeFloat = 0
    cycles: Annotated[NonNegativeInt, Field(le=50)] = 0

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.do in _NEEDS and not getattr(self, _NEEDS[self.do]):
            raise ValueError(f"{self.do!r} needs {_NEEDS[self.do]!r}")
        return self

    def action(self) -> pb.Action:
        return pb.Action(
            primitive=pb.Primitive.Value(f"PRIMITIVE_{self.do.upper()}"),
            site=pb.Site.Value(f"SITE_{self.at.upper()}"),
            height_m=self.height_mm / 1000,
            opening_m=self.opening_mm / 1000,
            force_n=self.force_n,
            speed_share=self.speed_share,
            offset_m=[length_mm / 1000 for length_mm in self.offset_mm or ()],
            angle_rad=math.radians(self.angle_deg),
            radius_m=self.radius_mm / 1000,
            cycles=self.cycles,
        )


class Template(Document):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    draft: bool = False
    """A draft is rehearsed, approved and first run slowly, as a transferred template is."""
    skill: Name | None = None
    """Left out: that of the templates with like actions."""
    scene: Name | None = None
    tools: tuple[Name, ...] = ()
    object: KnownObject
    initial: tuple[State, ...] = ()
    final: tuple[State, ...] = ()
    """Left out: what the actions imply."""
    seated_mm: NonNegativeFloat = 0
    """The height of the tool point when the last press has the object home."""
    actions: Annotated[tuple[TemplateAction, ...], Field(min_length=1, max_length=MAX_ACTIONS)]

    @model_validator(mode="after")
    def _states_can_be_checked(self) -> Self:
        if "seated" in self.initial:
            raise ValueError("'seated' can only be a final state")
        if "seated" in self.final and not (self.seated_mm and any(each.do == "press" for each in self.actions)):
            raise ValueError("the final state 'seated' needs a 'press' and 'seated_mm'")
        return self

    def states(self) -> tuple[tuple[State, ...], tuple[State, ...]]:
        """The initial and the final state."""
        grips = [(action.do, action.at) for action in self.actions if action.do in ("grasp", "release")]
        initial: tuple[State, ...] = ("gripper_empty",)
        final: tuple[State, ...] = ("gripper_empty",)
        if grips:
            initial += ("at_source",) if grips[0][1] == "source" else ("at_target",)
            final = ("held",) if grips[-1][0] == "grasp" else (*final, "at_source")
            if grips[-1] == ("release", "target"):
                final = ("gripper_empty", "at_target")
                initial += ("target_free",) if "at_source" in initial else ()
        return self.initial or initial, self.final or final

    def task(self, name: str) -> pb.Task:
        initial, final = ([pb.Condition.Value(f"CONDITION_{s.upper()}") for s in each] for each in self.states())
        return pb.Task(
            skill=self.skill or "",
            workpiece=self.object.workpiece(),
            actions=[action.action() for action in self.actions],
            template=name,
            initial=initial,
            final=final,
            seated_height_m=self.seated_mm / 1000,
        )


class TemplateFolder:
    """Reads its files again when they have changed, so that a new template needs no restart."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stamps: object = None
        self.templates()

    def templates(self) -> dict[str, Template]:
        """The same object for as long as the files are the same."""
        stamps = [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in _paths(self._folder)]
        if stamps != self._stamps:
            self._templates, self._stamps = read_templates(self._folder), stamps
        return self._templates


def read_templates(folder: Path) -> dict[str, Template]:
    """Every template in `folder`, by its file's name, each with its skill."""
    paths = _paths(folder)
    if not 0 < len(paths) <= MAX_TEMPLATES:
        cause = f"more than the limit of {MAX_TEMPLATES:,} templates" if paths else "no template (*.yaml)"
        raise BadInput(f"{folder}: holds {cause}")
    templates: dict[str, Template] = {}
    for path in paths:
        if path.stem in templates:
            raise BadInput(f"{path}: another template has the name {path.stem!r}")
        templates[path.stem] = _read_template(path)
    skills = group_into_skills([template.task(name) for name, template in templates.items()])
    return {
        name: template.model_copy(update={"skill": skill})
        for (name, template), skill in zip(templates.items(), skills, strict=True)
    }


def template_yaml(template: Template) -> str:
    """With an action a line."""
    head = to_yaml(template).partition("\nactions:\n")[0]
    given = (action.model_dump(mode="json", exclude_defaults=True).items() for action in template.actions)
    lines = (", ".join(f"{key}: {value}" for key, value in entries) for entries in given)
    return f"format: {template.format}\n{head}\nactions:\n" + "".join(f"  - {{{line}}}\n" for line in lines)


def _paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml") and path.is_file())


def _read_template(path: Path) -> Template:
    file = YamlFile(path)
    template = file.as_model(Template)
    for key, names in (("photos", template.object.photos), ("mesh", filter(None, [template.object.mesh]))):
        if missing := [name for name in names if not (path.parent / name).is_file()]:
            raise BadInput(f"{path}:{file.line_of(('object', key))}: object.{key}: there is no file {missing[0]!r}")
    return template
