"""What one cell can do: its templates, and the transferred tasks with how each has fared there."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from kitter.errors import NotFound
from kitter.tasks.choice.gcn import Gcn
from kitter.tasks.skills import describe_skills
from kitter.tasks.templates import Template
from kitter.tasks.transfer import Neighbours, candidates, is_own
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.experience_pb2 import Experience

SUCCESSES_FOR_PRIOR = 3
"""After so many, a transferred task is itself copied for other objects."""
MOST_REHEARSED = 3

Rehearse = Callable[[pb.Task], str | None]
"""Says why the cell cannot perform a task, if it cannot."""


class Repertoire:
    def __init__(
        self,
        templates: Mapping[str, Template],
        experience: Sequence[Experience] = (),
        neighbours: Neighbours | None = None,
        model: Gcn | None = None,
    ) -> None:
        self._templates, self._neighbours, self._model = templates, neighbours or {}, model
        self._experience = {each.task.id: each for each in experience}
        self._written = {name: template.task(name) for name, template in templates.items()}
        self._priors = [
            _as_template(each.task)
            for each in experience
            if each.task.standing == pb.STANDING_PROVEN and each.successes >= SUCCESSES_FOR_PRIOR
        ]
        self._successes, self._failures = Counter[str](), Counter[str]()
        for each in experience:
            for name in {each.task.id, each.task.template}:
                self._successes[name] += each.successes
                self._failures[name] += each.failures

    def skills(self) -> list[pb.Skill]:
        with_tools = (name for name, template in self._templates.items() if template.tools)
        return describe_skills([*self._written.values(), *self._priors], with_tools)

    def task_for(self, skill: str, workpiece: pb.Workpiece, rehearse: Rehearse) -> pb.Task:
        """With its standing in this cell. Raises NotFound if nothing is near enough, or passes its rehearsal."""
        own = [task for task in self._written.values() if task.skill == skill and is_own(task, workpiece)]
        if settled := [task for task in own if not self._templates[task.template].draft]:
            task = candidates(skill, workpiece, settled, self._neighbours)[0]
            task.standing = pb.STANDING_OWN
            return task
        problems = []
        for task in self._choices(skill, workpiece, own)[:MOST_REHEARSED]:
            if not (problem := rehearse(task)):
                return task
            problems.append(f"from {task.template!r}: {problem}")
        raise NotFound(f"no transfer for {workpiece.name!r} passes its rehearsal; {problems[0]}")

    def _choices(self, skill: str, workpiece: pb.Workpiece, drafts: Sequence[pb.Task]) -> list[pb.Task]:
        """What a person has approved goes first, so that a new template does not unsettle a running line."""
        written = [task for name, task in self._written.items() if not self._templates[name].draft]
        priors = [task for task in self._priors if task.workpiece.name != workpiece.name]
        approved = [
            each.task
            for each in self._experience.values()
            if each.approved_by and not drafts and each.task.skill == skill and _is_for(each.task, workpiece)
        ]
        try:
            found = candidates(skill, workpiece, drafts or [*written, *priors], self._neighbours, self._model)
        except NotFound:
            if not approved:
                raise
            found = []
        for task in found:
            task.confidence *= self._reliability(task.template) * self._reliability(task.id)
            task.standing = pb.STANDING_UNAPPROVED
            if task.id in self._experience and self._experience[task.id].approved_by:
                task.standing = self._experience[task.id].task.standing
        return [*approved, *sorted(found, key=lambda task: -task.confidence)]

    def _reliability(self, name: str) -> float:
        return (self._successes[name] + 1) / (self._successes[name] + self._failures[name] + 1)


def _is_for(task: pb.Task, workpiece: pb.Workpiece) -> bool:
    """Exactly: an approval says nothing about another size, mass or material."""
    asked = pb.Workpiece()
    asked.CopyFrom(workpiece)
    asked.mass_kg = workpiece.mass_kg or task.workpiece.mass_kg
    return asked == task.workpiece


def _as_template(task: pb.Task) -> pb.Task:
    template = pb.Task()
    template.CopyFrom(task)
    template.template = task.id
    return template
