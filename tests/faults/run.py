"""Let the faults happen one after another while units are built, and gather the evidence."""

import asyncio
import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from faults import tracing
from faults.cell import Cell
from faults.verdict import Evidence, judge
from faults.witness import GIVE_UP_S, Stuck, Witness, until
from kitter.errors import NotFound
from kitter.recipes.wire import to_message
from kitter.recordings.file import read_recording
from kitter.tasks.identity import task_id
from kitter.v1 import simulator_pb2 as simulator
from kitter.v1.archive_pb2 import ExportRecordingRequest
from kitter.v1.experience_pb2 import ListInstancesRequest
from kitter.v1.graph_pb2 import GetUnitRequest, ReleaseRecipeRequest
from kitter_archive.clips import AFTER_S
from support.commands import KITTER

_MOST_FAULTS_A_STEP = 6
"""Then the next one waits for a step, so that a cell that is ready and does no work is noticed."""
_WAIT_FOR_A_MOVE_S = 3


class Recovery(NamedTuple):
    kind: str
    words: str
    hit_a_move: bool
    lasted_s: float
    ready_s: dict


class Run:
    def __init__(self, cell, random):
        self.recoveries = []
        self._cell, self._client, self._random = cell, cell.runtime.client, random
        self._witness = Witness(cell)
        self._began_s = time.monotonic()

    @classmethod
    async def through(cls, faults, scenario, release, random, folder, ready_within_s):
        """Returns the recoveries, the evidence, and each promise's breaches."""
        async with Cell.running(folder, scenario) as cell:
            run = cls(cell, random)
            watching = asyncio.create_task(run._witness.watch())
            try:
                evidence, mishaps, stuck = await run._work(faults, release, ready_within_s)
            finally:
                watching.cancel()
                await asyncio.wait([watching])
        evidence.replay = _replay(folder)
        recording, incidents = folder / "run.mcap", evidence.replay["incidents"]
        breaches = judge(evidence)
        breaches["every unit is finished"] += stuck
        if mishaps:
            dropped, phantom = mishaps
            breaches["a dropped part is traced"] = list(tracing.trace_dropped_part(recording, incidents, dropped))
            breaches["a wrong detection is traced"] = list(
                tracing.trace_wrong_detection(recording, incidents, folder / "frames", *phantom)
            )
        return run.recoveries, evidence, breaches

    async def _work(self, faults, release, ready_within_s):
        witness, mishaps, stuck, units = self._witness, None, [], None
        request = ReleaseRecipeRequest(recipe=to_message(release))
        await until(lambda: self._client.graph.ReleaseRecipe(request), "the graph does not answer")
        await witness.seconds_until_ready()
        self._say("the cell is ready")
        try:
            mishaps = await self._cause_mishaps()
            await self._suffer(faults, ready_within_s)
            units = witness.count("unit_started")
            await until(lambda: self._has_built(units), "the last unit is not finished", 3 * GIVE_UP_S)
        except Stuck as error:
            self._say(f"STUCK: {error}")
            stuck.append(str(error))
        return await self._gather(units or witness.count("unit_started"), ready_within_s), mishaps, stuck

    async def _suffer(self, faults, ready_within_s):
        witness, steps = self._witness, []
        for number, fault in enumerate(faults, start=1):
            if len(steps) >= _MOST_FAULTS_A_STEP:
                await until(lambda: witness.count("step_completed") > steps[-_MOST_FAULTS_A_STEP], "no step is done")
            with suppress(Stuck):
                await until(lambda: witness.is_moving, "", _WAIT_FOR_A_MOVE_S)
            await asyncio.sleep(self._random.uniform(0, 1.5) * witness.is_moving)
            steps.append(witness.count("step_completed"))
            hit_a_move, began_s = witness.is_moving, time.monotonic()
            self._say(f"{number}/{len(faults)} {fault.words}{', during a move' * hit_a_move}", end="")
            await fault.happen(self._cell)
            lasted_s = time.monotonic() - began_s
            ready_s = await witness.seconds_until_ready(4 * ready_within_s)
            self.recoveries.append(Recovery(fault.kind, fault.words, hit_a_move, lasted_s, ready_s))
            last = max(ready_s, key=ready_s.get)
            crashes = "".join(f"; {name} has crashed {times} times" for name, times in self._crashes().items())
            print(f": {last} is last, ready after {ready_s[last]:.1f} s; {steps[-1]} steps{crashes}", file=sys.stderr)

    async def _cause_mishaps(self):
        async def cause(mishap):
            request, first = simulator.CauseMishapRequest(mishap=mishap), len(self._witness.events)
            befell = await self._client.simulator.CauseMishap(request, timeout=GIVE_UP_S, wait_for_ready=True)
            self._say(f"{simulator.Mishap.Name(mishap)}: {befell.part}")
            await self._cell.runtime.clock.sleep(2 * AFTER_S)  # Until its clip is stored.
            return befell.part, befell.step, range(first, len(self._witness.events) + 1)

        await until(lambda: self._witness.count("unit_started"), "no unit has begun")
        dropped, phantom = await asyncio.gather(
            cause(simulator.MISHAP_DROPPED_PART), cause(simulator.MISHAP_PHANTOM_PART)
        )
        return dropped[0], phantom

    async def _has_built(self, units):
        return (await self._client.simulator.GetScore(simulator.GetScoreRequest())).units_completed >= units

    async def _gather(self, units, ready_within_s):
        """What was acknowledged is noted first, and the stores are read after it."""
        witness, client, folder = self._witness, self._client, self._cell.folder
        noted = {name: list(getattr(witness, name)) for name in ("lots", "facts")}
        seen, acknowledged = list(witness.events), list(_acknowledged(folder))
        with (folder / "run.mcap").open("wb") as file:
            async for response in client.archive.ExportRecording(ExportRecordingRequest()):
                file.write(response.piece)
        log = await asyncio.to_thread(read_recording, folder / "run.mcap")
        await witness.until_the_graph_has_read(log[-1].position)
        stored_units, stored_moves = {}, set()
        for serial in (event.unit_finished.serial for event in log if event.HasField("unit_finished")):
            with suppress(NotFound):
                stored_units[serial] = (await client.graph.GetUnit(GetUnitRequest(serial=serial))).unit
        for task in {task_id(event.move_ended.task) for event in log if event.move_ended.task.actions}:
            async for page in client.graph.ListInstances(ListInstancesRequest(task=task)):
                stored_moves |= {instance.id for instance in page.instances}
        kinds = Counter(each.kind for each in self.recoveries)
        return Evidence(
            log=log,
            seen=seen,
            acknowledged=acknowledged,
            **noted,
            stored_facts=await witness.stored_facts(),
            stored_units=stored_units,
            stored_moves=stored_moves,
            units=units,
            score=await client.simulator.GetScore(simulator.GetScoreRequest()),
            malformed=kinds["malformed event"],
            clock_steps=kinds["clock"],
            crashes=self._crashes(),
            slowest_s={
                f"fault {number}, {each.words}": max(each.ready_s.items(), key=lambda item: item[1])
                for number, each in enumerate(self.recoveries, start=1)
            },
            ready_within_s=ready_within_s,
            replay={},
        )

    def _crashes(self):
        return dict(self._cell.starts - self._cell.kills - Counter(self._cell.processes.keys()))

    def _say(self, words, end="\n"):
        print(f"{time.monotonic() - self._began_s:5.0f} s  {words}", end=end, file=sys.stderr, flush=True)


def _acknowledged(folder):
    """A service prints a line for each event once NATS has said that it is stored."""
    for path in folder.glob("*.log"):
        for line in path.read_text(errors="replace").splitlines():
            if '"event": "event"' in line and line.endswith("}"):
                said = json.loads(line[line.index("{") :])
                yield said["position"], said["kind"], said["trace"]


def _replay(folder):
    """The cell and its disks are gone by now."""
    command = [KITTER, "replay", folder / "run.mcap", "--frames", folder / "frames", "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
