"""Deliveries of every part of the gearbox family on MuJoCo's physics, from random poses in a full bin."""

import json
from collections import Counter
from itertools import cycle

import typer

from kitter.example import EXAMPLE_FOLDER, all_parts, gearbox
from kitter.simulation.items import FASTENERS, Shape
from kitter.simulation.layout import simulated_cell
from kitter.simulation.physics import Body
from kitter.simulation.scatter import room_for
from kitter.simulation.test_bench import try_task
from kitter.tasks.templates import read_templates
from kitter.tasks.transfer import transfer
from kitter.v1.moves_pb2 import OUTCOME_DELIVERED
from kitter.v1.transfer_pb2 import Workpiece

FULL_CUP_KG = 0.34


def main(runs: int = 1500, first_seed: int = 1000) -> None:
    cell, templates = simulated_cell([gearbox()], "127.0.0.2", 1), read_templates(EXAMPLE_FOLDER / "templates")
    bins, cases = list(cell.places_of("bin")), []
    for name, part in all_parts().items():
        if name != "housing":
            shape = Shape(name, cup=name in FASTENERS)
            label, mass_kg = ("cup", FULL_CUP_KG) if shape.cup else (name, shape.form.mass_kg)
            workpiece = Workpiece(name=label, size_m=shape.size_m, mass_kg=mass_kg, fragile=part.fragile)
            body = Body(shape.size_m, workpiece.mass_kg, not shape.boxy)
            parts = room_for(cell.places[bins[0]], shape.size_m, 4, shape.boxy)
            cases.append((name, transfer("deliver", workpiece, templates), body, parts))
    delivered, retried, seconds, failures = 0, 0, 0.0, Counter()
    for seed, (name, task, body, parts), source in zip(range(first_seed, first_seed + runs), cycle(cases), cycle(bins)):
        source_first = cell.model_copy(update={"places": {source: cell.places[source]} | cell.places})
        trial = try_task(source_first, task, body, seed, parts=parts)
        if trial.in_target and trial.ended.outcome == OUTCOME_DELIVERED:
            delivered, seconds = delivered + 1, seconds + trial.seconds
            retried += trial.ended.grasp_tries > 1
        else:
            failures[f"{name}: {trial.ended.detail or 'reported, but not in its slot'}"] += 1
    figures = {"runs": runs, "delivered": delivered, "retried": retried, "mean_s": round(seconds / delivered, 1)}
    print(json.dumps(figures | {"failures": failures}, indent=2))


if __name__ == "__main__":
    typer.run(main)
