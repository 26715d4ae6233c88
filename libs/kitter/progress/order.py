"""The order in which the remaining steps are expected."""

import heapq
from collections import defaultdict

from kitter.progress.habits import score_steps
from kitter.progress.unit import Unit


def expected_order(unit: Unit) -> list[str]:
    """Obeys precedence. Within that: the step asked for, one whose parts were just taken, habit, the recipe's order."""
    scores = score_steps(list(unit.completed), unit.habits)
    place_in_recipe = {step: index for index, step in enumerate(unit.steps)}
    waiting_for: dict[str, int] = {}
    followers = defaultdict(list)
    for step, after in unit.after.items():
        if step not in unit.completed:
            earlier_steps = [earlier for earlier in after if earlier not in unit.completed]
            waiting_for[step] = len(earlier_steps)
            for earlier in earlier_steps:
                followers[earlier].append(step)
    allowed = {step for step, count in waiting_for.items() if not count}

    def priority(step: str) -> tuple[bool, bool, float, int, str]:
        begun = step in allowed and not unit.just_taken.isdisjoint(unit.parts.get(step, ()))
        return step != unit.asked_for, not begun, -scores.get(step, 0.0), place_in_recipe[step], step

    ready = sorted(map(priority, allowed))
    order = []
    while ready:
        step = heapq.heappop(ready)[-1]
        order.append(step)
        for follower in followers[step]:
            waiting_for[follower] -= 1
            if not waiting_for[follower]:
                heapq.heappush(ready, priority(follower))
    return order
