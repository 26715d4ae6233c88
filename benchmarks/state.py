"""Time state: one decision on long recipes, and an observation to its request through the real service."""

import asyncio
import json
import random
import sys
import tempfile
import time
from contextlib import aclosing
from pathlib import Path

import numpy as np
import typer

from kitter.progress import State, apply, decide
from kitter.recipes.model import Recipe
from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2 as moves
from kitter.v1.observations_pb2 import Observed, PlaceView
from kitter.v1.state_pb2 import STEP_STATUS_ALLOWED, ApproveRequest, GetProgressRequest, Progress, StartUnitRequest

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.paper_bench import PaperBench, recipe_of
from support.services import running

CUPS = dict.fromkeys(("stud", "washer", "nut"), 8)


def main(steps: int = 1000, units: int = 30) -> None:
    chance = random.Random(0)
    shapes = {
        "chain": lambda index: [index - 1] * bool(index),
        "layered": lambda index: chance.sample(range(max(index - 12, 0), index), min(index, 2)),
        "any_order": lambda index: [],
    }
    figures: dict[str, object] = {}
    for name, before in shapes.items():
        recipe = recipe_of(*((f"s{n}", {f"p{n % 200}": 1}, [f"s{k}" for k in before(n)]) for n in range(steps)))
        figures[f"decide_ms_{name}"] = _quantiles(_decision_times_s(_paper_log(recipe, 1, 10, chance)))
    with tempfile.TemporaryDirectory() as folder:
        figures["observation_to_request_ms"] = _quantiles(asyncio.run(_latencies_s(Path(folder), units)))
    print(json.dumps(figures, indent=2))


def _order(recipe: Recipe, chance: random.Random) -> list[str]:
    """Mostly as written."""
    waiting, order = {step.id: set(step.after) for step in recipe.steps}, []
    while waiting:
        allowed = [step for step, after in waiting.items() if not any(each in waiting for each in after)]
        order.append(step := chance.choice(allowed[:3]))
        del waiting[step]
    return order


def _paper_log(recipe: Recipe, units: int, earlier: int, chance: random.Random) -> list[events.Event]:
    habits = [events.PastBuild(operator=str(n % 3), steps=_order(recipe, chance)) for n in range(earlier)]
    bench, parts = PaperBench(), {step.id: step.parts or {} for step in recipe.steps}
    for serial in range(units):
        bench.start(recipe, cups=CUPS, serial=str(serial), habits=habits, operator="0")
        while unit := bench.state.unit:
            step = chance.choice(unit.course.in_written_order(unit.course.allowed)[:3])
            for part in unit.robot_parts[step]:
                if part not in bench.tray.values():
                    bench.say(bring=step)
                bench.take(part)
            bench.install(**parts[step])
    return bench.log


def _decision_times_s(log: list[events.Event]) -> list[float]:
    state, times_s = State(), []
    for event in log:
        apply(state, event)
        began_s = time.perf_counter()
        decide(state)
        times_s.append(time.perf_counter() - began_s)
    return times_s


async def _latencies_s(home: Path, units: int) -> list[float]:
    """From just before an emptied slot is published until a follower of the log has the request that fills it."""
    tray: dict[str, str] = {}
    times_s = []
    async with running(home, "state", "graph", "transfer") as runtime, aclosing(runtime.log.follow()) as log:
        state, cell = runtime.client.state, runtime.cell

        async def show(fixture: dict[str, int]) -> None:
            held = {name: {place.part: 2} for name, place in cell.places_of("bin").items()} | {"fixture": fixture}
            held |= {slot: {tray[slot]: 1} if slot in tray else {} for slot in cell.places_of("slot")}
            views = {name: PlaceView(visible=True, counts=counts) for name, counts in held.items()}
            await runtime.log.publish(events.Event(observed=Observed(places=views, frame_time_s=runtime.clock.now_s())))

        async def settle(fixture: dict[str, int]) -> Progress:
            while True:
                position = (await runtime.log.last()).position
                progress = (await state.GetProgress(GetProgressRequest(after_position=position))).progress
                if not progress.bench.request_id:
                    return progress
                request = progress.bench.request
                tray.pop(request.source) if request.source in tray else tray.update({request.target: request.part})
                await show(fixture)
                ended = moves.MoveEnded(request_id=progress.bench.request_id, outcome=moves.OUTCOME_DELIVERED)
                await runtime.log.publish(events.Event(move_ended=ended))

        async def note_requests() -> None:
            async for event in log:
                if event.HasField("part_requested") and taken_at_s:
                    times_s.append(time.perf_counter() - taken_at_s.pop())

        taken_at_s: list[float] = []
        noting = asyncio.create_task(note_requests())
        await runtime.log.publish(events.Event(robot_resumed=moves.RobotResumed(epoch="benchmark")))
        for _ in range(units):
            await show(fixture := {})
            await settle(fixture)
            for withheld in (await state.StartUnit(StartUnitRequest(product="gearbox"), timeout=60)).progress.withheld:
                await state.Approve(ApproveRequest(serial=withheld.serial, task=withheld.task.id))
            while (progress := await settle(fixture)).serial:
                step = next(entry for entry in progress.steps if entry.status == STEP_STATUS_ALLOWED)
                for each in step.parts:
                    await asyncio.sleep(0.01)
                    if slot := next((slot for slot, part in tray.items() if part == each.part), None):
                        del tray[slot]
                        taken_at_s.append(time.perf_counter())
                        await show(fixture)
                        await asyncio.sleep(0.04)
                        await settle(fixture)
                        taken_at_s.clear()
                    fixture[each.part] = fixture.get(each.part, 0) + each.count
                await runtime.log.publish(events.Event(observed=Observed(places={"fixture": PlaceView()})))
                await show(fixture)
        noting.cancel()
        await asyncio.wait([noting])
    return times_s


def _quantiles(times_s: list[float]) -> dict[str, float]:
    median, p99, most = np.quantile(times_s, (0.5, 0.99, 1)) * 1000
    return {"count": len(times_s), "median": round(median, 3), "p99": round(p99, 3), "most": round(most, 3)}


if __name__ == "__main__":
    typer.run(main)
