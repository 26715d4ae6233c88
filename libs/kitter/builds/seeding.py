"""Give a new unit a habits model's weights and judge, and its builds for as long as the cell has few of its own."""

import zlib
from collections.abc import Callable
from pathlib import Path

import structlog

from kitter.builds.files import RECORDED, Recorded, plain
from kitter.builds.matching import matched_rows
from kitter.builds.model import HabitsModel
from kitter.builds.suspicion import MOST_BUILDS
from kitter.knowledge.briefings import HABIT_BUILDS, HABIT_BYTES
from kitter.v1.events_pb2 import PastBuild, UnitStarted
from kitter.v1.hunches_pb2 import Judge

JUDGE_BYTES = 200_000
"""It is logged with every unit."""

logger = structlog.get_logger()


def seed_habits(started: UnitStarted, folder: Path, pseudonym: Callable[[str], str]) -> None:
    model = HabitsModel(folder)
    started.habit_weights.update(model.card.weights)
    started.habits_model_version = model.card.version
    room = HABIT_BYTES - sum(build.ByteSize() for build in started.habits)
    for build, rows in matched_rows(reversed(model.builds), started.recipe):
        if len(started.habits) >= HABIT_BUILDS:
            break
        past = PastBuild(operator=pseudonym(build.operator), steps=list(rows))
        if (room := room - past.ByteSize()) >= 0:
            started.habits.insert(0, past)
    if any(build.product == plain(started.recipe.product) for build in model.builds[-MOST_BUILDS:]):
        if (judge := _judge_of(model)).ByteSize() <= JUDGE_BYTES:
            started.judge.CopyFrom(judge)
        else:
            logger.warning("the habits model is too large to judge steps; train it again, or on fewer builds")


def _judge_of(model: HabitsModel) -> Judge:
    """An undo is a person's word and is never doubted, so the trees for removals stay behind."""
    builds = [build._replace(name="", operator="") for build in model.builds[-MOST_BUILDS:]]
    judge = Judge(recorded=zlib.compress(RECORDED.dump_json(Recorded(builds, model.kits, {}))))
    if "install" in model.forests:
        forest, judge.threshold = model.forests["install"]
        features, values = forest.by_level()
        judge.features.extend(features)
        judge.values.extend(values)
    return judge
