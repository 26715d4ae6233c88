"""Say which steps come next, and how much waiting it would save to have each one's parts in the tray."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from kitter.progress.course import Course
from kitter.progress.habits import StepHabits
from kitter.recipes.model import FETCH_S, USUAL_STEP_S
from kitter.v1.events_pb2 import UnitStarted

LOOKAHEAD_STEPS = 40
_SHORT_RECIPE_STEPS = 32
_WINDOW_STEPS, _LAST_STEPS, _MOST_CANDIDATES = 16, 3, 8
"""A longer recipe is judged by the few steps around the present one."""


class Outlook(NamedTuple):
    chances: dict[str, float]
    """Of allowed steps, how likely each is to be the next."""
    savings: dict[str, float]
    """By open step, the greatest first: the wait that having its part in the tray now would save, in fetches."""


class Forecaster:
    """It remembers its last answers, since most events change none of them."""

    def __init__(self, started: UnitStarted, course: Course) -> None:
        self._course = course
        self._habits = StepHabits(started, course)
        self._seconds = {step.id: step.seconds for step in started.recipe.steps if step.HasField("seconds")}
        self.usual_place = {step: place for place, step in enumerate(self._habits.usual_order)}
        self._answers: dict[tuple[object, ...], Outlook] = {}

    def outlook(self, complete: Iterable[str], operator: str, begun: str | None = None) -> Outlook:
        """With `begun`, an allowed step, the outlook is for when that is done."""
        assumed = [begun] if begun else []
        done = (*complete, *assumed)
        if (key := (done, operator, self._course.corrections)) not in self._answers:
            self._answers = dict(list(self._answers.items())[-2:])
            allowed = self._after(self._course.allowed, assumed) if begun else self._course.allowed
            self._answers[key] = self._outlook(done, allowed, assumed, operator)
        return self._answers[key]

    def in_usual_order(self, allowed: Iterable[str], assumed: Sequence[str] = ()) -> Iterator[str]:
        """Every step that is open once the `assumed` ones are done, in an order that obeys precedence."""
        place, done = self.usual_place, set(assumed).union(*map(self._course.passes.__getitem__, assumed))
        ready = sorted(map(place.__getitem__, allowed))
        while ready:
            step = self._habits.usual_order[heapq.heappop(ready)]
            yield step
            for follower in self._course.opened_by(step, done):
                heapq.heappush(ready, place[follower])
            done.add(step)

    def _outlook(self, done: Sequence[str], allowed: set[str], assumed: list[str], operator: str) -> Outlook:
        """A part for the next step saves a whole fetch. One for the step after saves what the next does not cover."""
        candidates = sorted(allowed, key=self.usual_place.__getitem__)[:LOOKAHEAD_STEPS]
        in_order = list(islice(self.in_usual_order(candidates, assumed), LOOKAHEAD_STEPS))
        if len(self.usual_place) > _SHORT_RECIPE_STEPS:
            del candidates[_MOST_CANDIDATES:]
        then = {step: self._after(candidates, [*assumed, step]) for step in candidates}
        choices = [candidates, *then.values()]
        if all(len(choice) < 2 for choice in choices):
            chances = [dict.fromkeys(choice, 1.0) for choice in choices]
        else:
            window, recent = self._window(done, candidates, then.values()), done[-_SHORT_RECIPE_STEPS:]
            moments = zip([recent, *([*recent, step] for step in then)], choices, strict=True)
            chances = self._habits.chances(list(moments), operator, window)
        return self._weigh(chances[0], dict(zip(then, chances[1:], strict=True)), in_order)

    def _weigh(self, chances: dict[str, float], then: dict[str, dict[str, float]], in_order: list[str]) -> Outlook:
        savings = defaultdict(float, dict.fromkeys(in_order, 0.0) | chances)
        for first, afterwards in then.items():
            uncovered = chances[first] * FETCH_S / (FETCH_S + self._seconds.get(first, USUAL_STEP_S))
            for second, chance in afterwards.items():
                savings[second] += uncovered * chance
        turn = {step: index for index, step in enumerate(in_order)}
        ranked = sorted(savings, key=lambda step: (-savings[step], turn.get(step, len(turn)), self.usual_place[step]))
        return Outlook(chances, {step: savings[step] for step in ranked})

    def _after(self, allowed: Iterable[str], assumed: Sequence[str]) -> set[str]:
        """What is allowed once the last of `assumed` is done too."""
        course = self._course
        return {*allowed, *course.opened_by(assumed[-1], assumed)}.difference(
            assumed, *map(course.passes.__getitem__, assumed)
        )

    def _window(self, done: Sequence[str], candidates: list[str], later: Iterable[set[str]]) -> list[str]:
        if len(self.usual_place) <= _SHORT_RECIPE_STEPS:
            return list(self._course.written)
        soon = sorted(set().union(*later), key=self.usual_place.__getitem__)
        near = dict.fromkeys(chain(done[-_LAST_STEPS:], candidates, soon))
        return self._course.in_written_order(islice(near, _WINDOW_STEPS))
