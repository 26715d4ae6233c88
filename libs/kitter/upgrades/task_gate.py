"""Compare two task models on the cell's own templates. A quarter is hidden in turn, and their objects asked about."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kitter.errors import BadInput, NotFound
from kitter.tasks.choice.gcn import Gcn
from kitter.tasks.templates import read_templates
from kitter.tasks.transfer import as_known_case, candidates
from kitter.upgrades.comparison import Comparison, Site
from kitter.v1.archive_pb2 import Tally
from kitter.v1.events_pb2 import Event
from kitter.v1.transfer_pb2 import Task

LEAST_QUESTIONS = 8
MOST_QUESTIONS = 100
_FOLDS = 4


def check_fits(old: Path | None, new: Path, site: Site) -> None:
    if unknown := sorted({as_known_case(task).skill_key for task in _tasks(site)} - Gcn.load(new).skills):
        raise BadInput(f"this task model has not learned {', '.join(unknown)}; train it on the cell's templates")


def compare(old: Path | None, new: Path, site: Site, events: Sequence[Event]) -> Comparison:
    tasks = _tasks(site)
    actions = {task.template: (task.skill, as_known_case(task).pattern) for task in tasks}
    asked = [task for task in tasks if _is_a_choice(task.template, actions)][:MOST_QUESTIONS]

    def tally(folder: Path | None) -> Tally:
        model, result = Gcn.load(folder) if folder else None, Tally()
        for hidden in (asked[fold::_FOLDS] for fold in range(_FOLDS)):
            shown = [task for task in tasks if task not in hidden]
            for task in hidden:
                with suppress(NotFound):
                    best, *_ = candidates(task.skill, task.workpiece, shown, {}, model)
                    is_right = actions[best.template] == actions[task.template]
                    result.right += is_right
                    result.wrong += not is_right
        return result

    lacking = f"{len(asked)} templates could be told from the others of their skill, and {LEAST_QUESTIONS} are needed"
    subject = "templates that were hidden in turn"
    return Comparison(len(asked), tally(old), tally(new), subject, lacking if len(asked) < LEAST_QUESTIONS else "")


def _tasks(site: Site) -> list[Task]:
    return [each.task(name) for name, each in read_templates(site.settings.templates).items() if not each.draft]


def _is_a_choice(name: str, actions: Mapping[str, tuple[str, object]]) -> bool:
    """Whether its skill has both another template with the same actions, and one with different ones."""
    others = [each for other, each in actions.items() if other != name and each[0] == actions[name][0]]
    return 0 < others.count(actions[name]) < len(others)
