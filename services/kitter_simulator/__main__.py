"""Keep the simulated world in step with the cell's clock, with its devices, its operator and its scorer."""

import asyncio
from functools import partial
from pathlib import Path

from kitter.cell.file import read_cell
from kitter.errors import BadInput
from kitter.files.text import read_text, replacing
from kitter.runtime.clock import Clock
from kitter.runtime.service import Runtime, run
from kitter.simulation.items import shapes_of
from kitter.simulation.mishaps import Mishaps
from kitter.simulation.operator.attended import attend
from kitter.simulation.operator.guiding import Guide
from kitter.simulation.operator.hands import Hands
from kitter.simulation.operator.shift import work_shift
from kitter.simulation.operator.station import Station
from kitter.simulation.pace import keep_pace
from kitter.simulation.scenario import read_scenario
from kitter.simulation.scorer import Scorer, Tally
from kitter.simulation.ur import serving
from kitter.simulation.ur.rtde import Cable
from kitter.simulation.world import World
from kitter.v1 import simulator_pb2 as pb
from kitter.v1.simulator_pb2_grpc import SimulatorServiceServicer, add_SimulatorServiceServicer_to_server
from kitter_simulator.camera import CameraStream
from kitter_simulator.screen import CellScreen

_LONGEST_STEP_S = 240.0
"""With its deliveries."""


class Servicer(SimulatorServiceServicer):
    def __init__(self, scorer: Scorer, mishaps: Mishaps, cable: Cable) -> None:
        self._scorer = scorer
        self._mishaps = mishaps
        self._cable = cable

    async def GetScore(self, request: pb.GetScoreRequest, _: object) -> pb.GetScoreResponse:
        return self._scorer.score()

    async def CauseMishap(self, request: pb.CauseMishapRequest, _: object) -> pb.CauseMishapResponse:
        befell = pb.CauseMishapResponse()
        match request.mishap:
            case pb.MISHAP_DROPPED_PART:
                befell.part = await self._mishaps.drop_part()
            case pb.MISHAP_PHANTOM_PART:
                befell.part, befell.step = await self._mishaps.show_phantom()
            case pb.MISHAP_ROBOT_LINK_CLOSED:
                self._cable.drop_connections()
            case pb.MISHAP_ROBOT_LINK_SILENT:
                self._cable.cut = True
                try:
                    await asyncio.sleep(request.duration_s)
                finally:
                    self._cable.cut = False
                    self._cable.drop_connections()  # They have lost bytes, which TCP never would.
            case _:
                raise BadInput("name a mishap")
        return befell


async def main(runtime: Runtime) -> None:
    settings, clock = runtime.settings, runtime.clock
    if settings.scenario_file is None or settings.cell_file is None:
        raise BadInput("the simulator needs its scenario and bench; set KITTER_SCENARIO_FILE and KITTER_CELL_FILE")
    # The file, since a change of the set-up moves nothing on the bench.
    scenario, cell = read_scenario(settings.scenario_file), read_cell(settings.cell_file)
    score_file = runtime.home.run / "score.json"
    tally = Tally.model_validate_json(read_text(score_file, max_mb=1)) if score_file.exists() else Tally()
    scorer = Scorer(scenario, list(cell.places_of("slot")), clock, tally)
    shapes = shapes_of(scenario.recipes)
    camera, screen = CameraStream(cell, clock, scenario.seed, shapes.values()), CellScreen(runtime.client, clock)
    world = World(cell, scenario.seed, clock.now_s(), scorer.placed, shapes)
    hands, mishaps = Hands(world, clock), Mishaps(world, clock)
    station, guide = Station(world, hands, screen, clock, mishaps), Guide(world, clock)
    async with serving(world.controller, cell.robot.address) as cable, asyncio.TaskGroup() as tasks:
        tasks.create_task(keep_pace(world, clock, partial(setattr, tally, "failure")))
        tasks.create_task(camera.run(lambda: guide.with_board(world.snapshot(hands.person()))))
        tasks.create_task(_follow_log(runtime, scorer))
        tasks.create_task(_keep_score(tally, score_file))
        if scenario.attended:
            tasks.create_task(attend(scenario.recipes, station, scorer.begin_unit, scorer.end_unit))
            tasks.create_task(guide.help_calibrate(screen))
        else:
            tasks.create_task(work_shift(scenario, station, scorer))
            tasks.create_task(_notice_standstill(scorer, screen, clock, scenario.longest_outage_real_s))
        servicer = Servicer(scorer, mishaps, cable)
        await runtime.serve(add_SimulatorServiceServicer_to_server, servicer, ready=lambda: camera.live)


async def _follow_log(runtime: Runtime, scorer: Scorer) -> None:
    async for event in runtime.log.follow(runtime.log.end_at_start):
        scorer.logged(event)


async def _keep_score(tally: Tally, path: Path) -> None:
    def store(text: str) -> None:
        with replacing(path) as file:
            file.write(text.encode())

    stored = ""
    while True:
        if (text := tally.model_dump_json()) != stored:
            await asyncio.to_thread(store, stored := text)
        await asyncio.sleep(0.25)


async def _notice_standstill(scorer: Scorer, screen: CellScreen, clock: Clock, outage_real_s: float) -> None:
    limit_s = _LONGEST_STEP_S + outage_real_s * clock.rate
    while (left_s := scorer.progressed_s + limit_s - clock.now_s()) > 0:
        await clock.sleep(left_s)
    if not scorer.finished:
        message = f"; the last message on the screen was: {screen.last_complaint}" if screen.last_complaint else ""
        scorer.tally.failure = f"the operator has completed no step for {limit_s:.0f} s of the cell's time{message}"


if __name__ == "__main__":
    run("simulator", main)
