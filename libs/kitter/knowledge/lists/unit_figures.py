"""Sum up many units: cycle time, waiting, and failures by stage."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kitter.knowledge.lists.catalogue import NUMBERS, STAGES, Catalogue, Line
from kitter.knowledge.store import UNIT, Store
from kitter.v1.events_pb2 import UnitFinished
from kitter.v1.timeline_pb2 import ACTIVITY_WAITING
from kitter.v1.units_pb2 import GetUnitFiguresResponse, PartWait, UnitFilter

MOST_STRETCHES = 60
WAITS_OF_UNITS = 100
MOST_WAITS = 5


def figures(store: Store, catalogue: Catalogue, wanted: UnitFilter) -> GetUnitFiguresResponse:
    lines = catalogue.search(wanted)
    answer = GetUnitFiguresResponse(units=len(lines), partial=catalogue.is_partial)
    answer.right_first_time = sum(not line.scrapped and line.serial not in catalogue.reworked for line in lines)
    for stage, (trials, failures) in zip(STAGES, _numbers(lines)[:, 3:].sum(axis=0).reshape(-1, 2), strict=True):
        answer.stages.add(stage=stage, trials=int(trials), failures=int(failures))
    if not (timed := [line for line in reversed(lines) if line.is_timed]):
        return answer
    cycle_s, waiting_s, robot_s = _numbers(timed)[:, :3].T
    answer.timed, answer.waiting_s = len(timed), waiting_s.mean()
    answer.cycle_s, answer.slow_cycle_s = np.percentile(cycle_s, [50, 90])
    if total_s := cycle_s.sum():
        answer.waiting_share, answer.robot_busy_share = waiting_s.sum() / total_s, robot_s.sum() / total_s
    for rows in np.array_split(np.arange(len(timed)), min(len(timed), MOST_STRETCHES)):
        stretch = answer.stretches.add(units=len(rows), cycle_s=cycle_s[rows].mean(), waiting_s=waiting_s[rows].mean())
        stretch.started_at.FromSeconds(int(timed[rows[0]].started_s))
    answer.waits.extend(_waits(store, timed[-WAITS_OF_UNITS:]))
    answer.waits_of = min(len(timed), WAITS_OF_UNITS)
    return answer


def _numbers(lines: Sequence[Line]) -> NDArray[np.float64]:
    packed = np.frombuffer(b"".join([line.numbers for line in lines]), np.float32)
    return packed.reshape(len(lines), NUMBERS.size // packed.itemsize).astype(np.float64)


def _waits(store: Store, lines: Sequence[Line]) -> list[PartWait]:
    waited_s: dict[str, float] = defaultdict(float)
    for record in filter(None, (store.record(UNIT, line.serial) for line in lines)):
        for span in UnitFinished.FromString(record.body).timeline.operator:
            if span.activity == ACTIVITY_WAITING:
                waited_s[span.part] += span.end_s - span.start_s
    longest = sorted(waited_s, key=lambda part: (-waited_s[part], part))[:MOST_WAITS]
    return [PartWait(part=part, mean_s=waited_s[part] / len(lines)) for part in longest]
