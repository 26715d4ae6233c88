"""How often a transferred task succeeds on the simulator's physics: 24 new tasks, five runs each."""

import argparse
import time
from collections import Counter
from collections.abc import Mapping, Sequence

from benchmarks.tasks.sequences import FIRST_TEST_SEED
from kitter.errors import NotFound
from kitter.example import gearbox
from kitter.simulation.layout import simulated_cell
from kitter.simulation.physics import Body
from kitter.simulation.seat import Seat
from kitter.simulation.test_bench import try_task
from kitter.tasks.adaptation import adapted
from kitter.tasks.choice.methods import DEFAULT, METHOD_NAMES, prepare
from kitter.tasks.repertoire import Repertoire
from kitter.tasks.samples.parts import MATERIALS, parts
from kitter.tasks.stage import Stage
from kitter.tasks.templates import KnownObject, Template
from kitter.tasks.transfer import as_case, as_known_case
from kitter.v1 import transfer_pb2 as pb

RUNS = 5
CELL = simulated_cell([gearbox()], "127.0.0.2", 1)


def transferred(
    method: str, templates: Mapping[str, Template], new: Sequence[tuple[str, KnownObject]]
) -> list[pb.Task | None]:
    """The default goes the cell's whole way, with the rehearsal. Another method only chooses the template."""
    if method != DEFAULT:
        known = [as_known_case(template.task(name)) for name, template in templates.items()]
        cases = [as_case(skill, thing.workpiece()) for skill, thing in new]
        sources = (answer.source for answer in prepare(method, known, cases).answer(cases))
        pairs = zip(sources, new, strict=True)
        return [adapted(templates[name].task(name), thing.workpiece()) if name else None for name, (_, thing) in pairs]
    stage, repertoire, tasks = Stage(CELL), Repertoire(templates), []
    source, target = (next(iter(CELL.places_of(kind))) for kind in ("bin", "slot"))
    for skill, thing in new:
        route = stage.route(pb.TransferRequest(workpiece=thing.workpiece(), source=source, target=target), {})
        try:
            tasks.append(repertoire.task_for(skill, route.workpiece, route.rehearse))
        except NotFound:
            tasks.append(None)
    return tasks


def result(task: pb.Task, thing: KnownObject, run: int, seed: int) -> str:
    """By where the part is and what it had to bear, not by what motion reports."""
    material, workpiece = MATERIALS[thing.properties["material"]], thing.workpiece()
    seat = {"deliver": None, "seat": Seat(), "press": Seat(material.fit_n)}[task.skill]
    task.standing = pb.STANDING_PROVEN if run else pb.STANDING_APPROVED
    body = Body(tuple(workpiece.size_m), workpiece.mass_kg, round=thing.properties["shape"] != "block")
    trial = try_task(CELL, task, body, seed, seat)
    if max(trial.peak_grip_n, trial.peak_push_n) > material.bears_n:
        return "broken"
    return "succeeded" if trial.seated else "not seated" if trial.in_target else "not in the target"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHOD_NAMES, default=METHOD_NAMES)
    parser.add_argument("--seed", type=int, default=FIRST_TEST_SEED, help="of the parts; below 1000 for validation")
    parser.add_argument("--runs", type=int, default=RUNS)
    options = parser.parse_args()
    templates, new = parts(options.seed)
    started_s = time.perf_counter()
    own = Counter(result(each.task(name), each.object, 0, options.seed) for name, each in templates.items())
    print(f"the templates on their own parts: {dict(own)}", flush=True)
    tried: dict[tuple[str, int], str] = {}  # Methods that give the same task share its runs.
    for method in options.methods:
        results: Counter[str] = Counter()
        for number, (task, (skill, thing)) in enumerate(zip(transferred(method, templates, new), new, strict=True)):
            for run in range(options.runs):
                if task and (task.id, run) not in tried:
                    tried[task.id, run] = result(task, thing, run, options.seed * 1000 + number * RUNS + run)
                outcome = tried[task.id, run] if task else "refused"
                results[outcome if outcome == "succeeded" else f"{skill}: {outcome}"] += 1
        print(f"{method}: {results['succeeded'] / results.total():.1%}; {dict(results)}", flush=True)
    print(f"{len(tried) + len(templates)} runs in {time.perf_counter() - started_s:.0f} s")


if __name__ == "__main__":
    main()
