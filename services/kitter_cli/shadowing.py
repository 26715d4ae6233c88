"""Play recorded builds through running services, standing in for the camera, the robot and the operator."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from kitter.builds.files import Build
from kitter.cell.file import Cell
from kitter.errors import Refused
from kitter.launch.launcher import launch
from kitter.recipes.model import Part, Recipe, Step
from kitter.recipes.wire import to_message
from kitter.runtime.service import Runtime
from kitter.settings import Settings
from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2, observations_pb2
from kitter.v1.graph_pb2 import ReleaseRecipeRequest
from kitter.v1.state_pb2 import STEP_STATUS_ALLOWED, ActRequest, GetProgressRequest, Progress, StartUnitRequest
from kitter_cli.cells import write_cell

SLOTS = ("slot-1", "slot-2", "slot-3")


@dataclass
class Tally:
    steps: int = 0
    first_guess: int = 0
    in_tray: int = 0


async def shadow(
    settings: Settings, builds: Sequence[Build], kits: Mapping[str, list[str]], show_done: Callable[[int], None]
) -> Tally:
    """A product with no kit has the parts that its earlier builds used."""
    names = sorted({part for build in builds for row in build.rows for part in row.parts}.union(*kits.values()))
    ids = {name: f"part-{index}" for index, name in enumerate(names)}  # A name in a log may be any text.
    prepare = partial(write_cell, cell=_paper_cell(ids.values()))
    tally = Tally()
    used_before: dict[str, dict[str, None]] = {}
    async with launch(settings, ("state", "graph", "transfer"), "simulated", prepare) as runtime:
        bench = _Bench(runtime)
        await bench.start()
        for done, build in enumerate(builds, 1):
            rows = [[ids[part] for part in row.parts] for row in build.rows]
            earlier = used_before.setdefault(build.product, {})
            kit = [ids[part] for part in kits[build.product]] if build.product in kits else list(earlier)
            await bench.play(f"product-{list(used_before).index(build.product)}", build.operator, kit, rows, tally)
            earlier.update(dict.fromkeys(part for row in rows for part in row))
            show_done(done)
    return tally


class _Bench:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._tray: dict[str, str] = {}
        self._fixture: list[str] = []
        self._progress = Progress()

    async def start(self) -> None:
        await self._runtime.log.publish(events.Event(robot_resumed=moves_pb2.RobotResumed(epoch="shadow")))
        await self._show()

    async def play(self, product: str, operator: str, kit: list[str], rows: list[list[str]], tally: Tally) -> None:
        client = self._runtime.client
        if kit:
            await client.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(_unordered(product, kit))))
            started = await client.state.StartUnit(StartUnitRequest(product=product, operator=operator))
            await self._deliver(started.progress.position)
        used: set[str] = set()
        for row in rows:
            if not (new := [part for part in dict.fromkeys(row) if part not in used]):
                continue
            guesses = (step.step.id for step in self._progress.steps if step.status == STEP_STATUS_ALLOWED)
            tally.steps += 1
            tally.first_guess += next(guesses, None) in new
            tally.in_tray += any(part in new for part in self._tray.values())
            used.update(new)
            missed = [part for part in new if part in kit and part not in self._tray.values()]
            self._tray = {slot: part for slot, part in self._tray.items() if part not in new}
            self._fixture += [part for part in new if part in kit]
            position = await self._observe()
            for part in missed:  # State would wait before it believed a part that did not come through the tray.
                with suppress(Refused):  # On a slow machine, it has.
                    done = events.OperatorActed(serial=self._progress.serial, done=part)
                    position = (await client.state.Act(ActRequest(acted=done))).progress.position
            await self._deliver(position)
        if serial := self._progress.serial:
            scrap = events.OperatorActed(serial=serial, scrap="the recording ends here")
            await client.state.Act(ActRequest(acted=scrap))
        self._tray, self._fixture = {}, []
        await self._show()

    async def _show(self) -> None:
        await self._deliver(await self._observe())

    async def _observe(self) -> int:
        held = {slot: [self._tray[slot]] if slot in self._tray else [] for slot in SLOTS} | {"fixture": self._fixture}
        views = {
            place: observations_pb2.PlaceView(visible=True, counts=dict.fromkeys(parts, 1))
            for place, parts in held.items()
        }
        observed = observations_pb2.Observed(places=views, frame_time_s=self._runtime.clock.now_s())
        return (await self._runtime.log.publish(events.Event(observed=observed))).position

    async def _deliver(self, position: int) -> None:
        """Carry out each request at once, until state asks for no more."""
        runtime = self._runtime
        while True:
            answer = await runtime.client.state.GetProgress(GetProgressRequest(after_position=position))
            self._progress, bench = answer.progress, answer.progress.bench
            if not bench.request_id:
                return
            if bench.request.purpose == events.PURPOSE_RETURN:
                del self._tray[bench.request.source]
            else:
                self._tray[bench.request.target] = bench.request.part
            await self._observe()
            ended = moves_pb2.MoveEnded(request_id=bench.request_id, outcome=moves_pb2.OUTCOME_DELIVERED)
            position = (await runtime.log.publish(events.Event(move_ended=ended))).position


def _unordered(product: str, kit: list[str]) -> Recipe:
    parts = {part: Part(name=part, quantity=1) for part in kit}
    steps = tuple(Step(id=part, text=part, parts={part: 1}, evidence="fixture") for part in kit)
    return Recipe(product=product, parts=parts, steps=steps)


def _paper_cell(parts: Iterable[str]) -> Cell:
    """State reads only the places' names. No service that would use the devices or the geometry is started."""
    origin, nowhere = (0, 0, 0), "nowhere.invalid"
    place = {"centre_m": origin, "size_m": (1, 1), "camera": "none"}
    cup = {"parts": 1, "size_m": (0.056, 0.056, 0.03), "mass_kg": 0.15}  # It has a template, so needs no approval.
    camera = {"source": nowhere, "size_px": (1, 1), "focal_px": (1, 1), "centre_px": (0, 0)}
    return Cell.model_validate(
        {
            "format": 1,
            "cameras": {
                "none": camera | {"base_tform_camera": {"translation_m": origin, "quaternion_xyzw": (0, 0, 0, 1)}}
            },
            "places": {
                "fixture": place | {"kind": "fixture"},
                **{slot: place | {"kind": "slot"} for slot in SLOTS},
                **{f"bin-of-{part}": place | {"kind": "bin", "part": part, "cup": cup} for part in parts},
            },
        }
    )
