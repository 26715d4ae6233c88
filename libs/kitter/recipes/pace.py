"""Find where the robot cannot fetch as fast as the operator builds."""

from collections import deque
from collections.abc import Iterator

import networkx as nx

from kitter.cell.file import Cell
from kitter.recipes.check import Problem
from kitter.recipes.model import FETCH_S, USUAL_STEP_S, Recipe

SLOTS = 3


def pace_problems(recipe: Recipe, fetch_s: float = FETCH_S, cell: Cell | None = None) -> Iterator[Problem]:
    """Play one unit in the written order, from a full tray, with a robot that never guesses wrong.

    Without `cell` to say what comes in cups, a step is taken to need one delivery of each of its parts.
    """
    slots = len(cell.places_of("slot")) if cell else SLOTS
    cups = {place.part: place.cup.parts for place in cell.places.values() if place.cup} if cell else None
    index_of = {step.id: index for index, step in enumerate(recipe.steps)}
    precedence: nx.DiGraph[str] = nx.DiGraph({step.id: list(step.after) for step in recipe.steps}).reverse()
    freed_s = deque([-float("inf")] * slots)
    now_s, robot_free_s, spare = 0.0, -float("inf"), dict.fromkeys(recipe.parts, 0)
    for index in map(index_of.__getitem__, nx.lexicographical_topological_sort(precedence, index_of.__getitem__)):
        step, wait_s = recipe.steps[index], 0.0
        deliveries = 0
        for part, count in (step.parts or {}).items():
            if recipe.parts[part].supply == "robot":
                per_delivery = count if cups is None else cups.get(part, 1)
                needed = max(0, -((spare[part] - count) // per_delivery))
                deliveries, spare[part] = deliveries + needed, spare[part] + needed * per_delivery - count
        work_s = USUAL_STEP_S if step.seconds is None else step.seconds
        for _ in range(min(deliveries, 10_000)):
            robot_free_s = max(robot_free_s, freed_s.popleft()) + fetch_s
            wait_s, now_s = wait_s + max(robot_free_s - now_s, 0), max(now_s, robot_free_s)
            freed_s.append(now_s)
            now_s += work_s / deliveries
        now_s += 0 if deliveries else work_s
        if wait_s >= 1:
            message = (
                f"fetching outlasts the work: at {fetch_s:g} s a delivery, the operator waits about {wait_s:.0f} s in "
                f"step {step.id!r}; bring small parts in cups, or give some parts 'supply: operator'"
            )
            yield Problem("fetching_outlasts_work", message, ("steps", index), "warning")
