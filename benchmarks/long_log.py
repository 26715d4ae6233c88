"""Make a long log from a short recording: its units over and over, under new serial numbers."""

import random
from collections.abc import Iterator
from copy import deepcopy
from itertools import count, cycle

from kitter.v1.events_pb2 import Event, PastBuild
from kitter.v1.recipe_pb2 import Recipe


def repeated(recording: list[Event], events: int, earlier_builds: int = 0) -> Iterator[Event]:
    """Whole units, until there are so many events. Each has `earlier_builds` more in its habits, all different.

    The recorded decisions did not know of those, so a replay finds some differences.
    """
    starts = [index for index, event in enumerate(recording) if event.HasField("unit_started")]
    end = max(index for index, event in enumerate(recording) if event.HasField("unit_finished")) + 1
    units = [recording[start:stop] for start, stop in zip(starts, [*starts[1:], end], strict=True) if start < end]
    chance, position, builds = random.Random(0), 0, []
    for number, unit in zip(count(), cycle(units)):
        if position >= events:
            return
        for event in _moved(unit, position, f"U{number}"):
            if earlier_builds and event.HasField("unit_started"):
                del builds[:1]
                while len(builds) < earlier_builds:
                    builds.append(_past_build(event.unit_started.recipe, chance))
                event.unit_started.habits.extend(builds)
            yield event
        position += len(unit)


def _moved(unit: list[Event], after: int, serial: str) -> Iterator[Event]:
    shift = after + 1 - unit[0].position
    ids = {event.id: f"decision-{event.position + shift}" for event in unit}
    for event in map(deepcopy, unit):
        event.id, event.position = ids[event.id], event.position + shift
        body = getattr(event, event.WhichOneof("kind") or "id")
        for part in (body, *event.unit_finished.steps):
            if getattr(part, "serial", ""):
                part.serial = serial
        if getattr(body, "request_id", "") in ids:
            body.request_id = ids[body.request_id]
        yield event


def _past_build(recipe: Recipe, chance: random.Random) -> PastBuild:
    waiting, order = {step.id: step.after for step in recipe.steps}, []
    while waiting:
        allowed = [step for step, after in waiting.items() if waiting.keys().isdisjoint(after)]
        order.append(step := chance.choice(allowed[:3]))
        del waiting[step]
    return PastBuild(operator=f"{chance.randrange(3):012}", steps=order)
