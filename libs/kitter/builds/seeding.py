"""Give a new unit a habits model's weights, and its recorded builds for as long as the cell has few of its own."""

from collections.abc import Callable
from pathlib import Path

from kitter.builds.files import Build, plain
from kitter.builds.model import HabitsModel
from kitter.builds.traces import trace
from kitter.knowledge.briefings import HABIT_BUILDS, HABIT_BYTES
from kitter.v1.events_pb2 import PastBuild, UnitStarted
from kitter.v1.recipe_pb2 import Recipe


def seed_habits(started: UnitStarted, folder: Path, pseudonym: Callable[[str], str]) -> None:
    model = HabitsModel(folder)
    started.habit_weights.update(model.card.weights)
    started.habits_model_version = model.card.version
    room = HABIT_BYTES - sum(build.ByteSize() for build in started.habits)
    for build in reversed(model.builds):
        if build.product == plain(started.recipe.product) and len(started.habits) < HABIT_BUILDS:
            past = PastBuild(operator=pseudonym(build.operator), steps=_steps_of(build, started.recipe))
            if past.steps and (room := room - past.ByteSize()) >= 0:
                started.habits.insert(0, past)


def _steps_of(build: Build, recipe: Recipe) -> list[str]:
    """A row is the step that it names by id or text, or else the first open one that uses one of its parts."""
    by_name = {plain(name): step.id for step in recipe.steps for name in (step.text, step.id)}
    by_part: dict[str, list[str]] = {}
    for step in recipe.steps:
        for each in step.parts:
            by_part.setdefault(plain(each.part), []).append(step.id)
    followed, steps = trace(build), dict[str, None]()
    for row in (build.rows[followed.standing[-1][step]] for step in followed.kept):
        users = (step for part in row.parts for step in by_part.get(part, ()) if step not in steps)
        if found := by_name.get(plain(row.step)) or next(users, None):
            steps[found] = None
    return list(steps)
