"""Compare two habits models on the order in which the cell's recent units were built.

Each unit is forecast as the cell would forecast it: from the model, and from the units before it.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from kitter.builds.model import HabitsModel
from kitter.builds.seeding import seed_habits
from kitter.knowledge.briefings import HABIT_BUILDS
from kitter.progress.course import Course
from kitter.progress.forecast import Forecaster
from kitter.progress.people import pseudonym
from kitter.upgrades.comparison import Comparison, Site
from kitter.v1.archive_pb2 import Tally
from kitter.v1.events_pb2 import Event, PastBuild, UnitStarted

LEAST_QUESTIONS = 20
MOST_UNITS = 30
_FIRST_FEW = 3
"""As many as a tray holds by default. The operator waits for a step that is not among them."""


def check_fits(old: Path | None, new: Path, site: Site) -> None:
    HabitsModel(new)


def compare(old: Path | None, new: Path, site: Site, events: Sequence[Event]) -> Comparison:
    units = list(_built(events))[-MOST_UNITS:]
    was, now = ([rank for unit in units for rank in _ranks(folder, *unit, site)] for folder in (old, new))
    lacking = f"recent units had {len(now)} choices between steps, and {LEAST_QUESTIONS} are needed"
    subject = "choices of a next step in recent units"
    return Comparison(len(now), _tally(was), _tally(now), subject, lacking if len(now) < LEAST_QUESTIONS else "")


def _built(events: Sequence[Event]) -> Iterator[tuple[UnitStarted, PastBuild]]:
    """Each whole unit, with no trace of the model that served it, and its steps in order."""
    started, earlier = UnitStarted(), dict[str, list[PastBuild]]()
    for event in events:
        unit = event.unit_finished
        if event.HasField("unit_started"):
            started = event.unit_started
        elif unit.steps and unit.serial == started.serial and not (unit.scrap_reason or unit.rework or unit.half_built):
            builds = earlier.setdefault(unit.product, [])
            build = PastBuild(operator=unit.operator, steps=[step.step for step in unit.steps])
            yield UnitStarted(recipe=started.recipe, habits=builds[-HABIT_BUILDS:]), build
            builds.append(build)


def _ranks(folder: Path | None, bare: UnitStarted, build: PastBuild, site: Site) -> Iterator[int]:
    """Wherever the operator had a choice: how many steps were thought likelier than the one that they took."""
    started = UnitStarted(recipe=bare.recipe, habits=bare.habits)
    if folder:
        seed_habits(started, folder, partial(pseudonym, secret=site.home.secret()))
    course = Course(started.recipe.steps)
    forecaster = Forecaster(started, course)
    for done, step in enumerate(build.steps):
        if len(course.allowed) > 1 and step in course.allowed:
            chances = forecaster.outlook(build.steps[:done], build.operator).chances
            ranked = sorted(course.in_written_order(course.allowed), key=lambda each: -chances.get(each, 0))
            yield ranked.index(step)
        course.close(step, done=True)


def _tally(ranks: list[int]) -> Tally:
    return Tally(right=ranks.count(0), wrong=sum(rank >= _FIRST_FEW for rank in ranks))
