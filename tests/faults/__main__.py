"""`make faults`: prints each fault as it happens, then the figures as JSON. Exits with 1 if a promise is broken."""

import asyncio
import json
import pickle
import tempfile
from pathlib import Path
from random import Random
from statistics import median
from typing import Annotated

import structlog
import typer

from faults import catalogue
from faults.machine import enter_own_namespace
from faults.run import Run
from kitter.example import demo_variant, gearbox
from kitter.simulation.scenario import Scenario


def main(
    faults: Annotated[int, typer.Option(help="How many, beside the outage.")] = 200,
    seed: int = 0,
    outage_s: Annotated[int, typer.Option(help="For how long NATS is away, halfway through.")] = 600,
    short: Annotated[bool, typer.Option("--short", help="One fault of each kind, on a small product.")] = False,
    only: Annotated[str, typer.Option(help="Only the faults whose description matches this expression.")] = "",
    ready_within_s: float = 10,
    out: Annotated[Path | None, typer.Option(help="A new folder for the recording and each process's output.")] = None,
):
    enter_own_namespace()
    random, folder = Random(seed), (out or Path(tempfile.mkdtemp(prefix="kitter-faults-"))).absolute()
    folder.mkdir(exist_ok=not out)
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    if short:
        chosen, built = catalogue.short_deck(random), [release := _small_product()]
    else:
        variant, release = demo_variant()
        chosen, built = catalogue.drawn(random, faults, only), [variant, gearbox()]
        chosen[faults // 2 : faults // 2] = [catalogue.nats_away(outage_s)] if outage_s else []
    scenario = Scenario(seed=seed, recipes=built, longest_outage_real_s=outage_s + 600)
    recoveries, evidence, breaches = asyncio.run(Run.through(chosen, scenario, release, random, folder, ready_within_s))
    (folder / "faults.json").write_text(json.dumps([each._asdict() for each in recoveries], indent=1))
    (folder / "evidence.pickle").write_bytes(pickle.dumps(evidence))  # For the test that spoils it.
    print(json.dumps({"folder": str(folder), **_figures(recoveries, evidence), "breaches": breaches}, indent=2))
    raise typer.Exit(any(breaches.values()))


def _small_product():
    """The gearbox's first steps."""
    whole = gearbox()
    steps = whole.steps[:4]
    parts = {name: whole.parts[name] for step in steps for name in step.parts}
    return whole.model_copy(update={"product": "bearings", "steps": steps, "parts": parts})


def _figures(recoveries, evidence):
    kinds = {}
    for kind in sorted({each.kind for each in recoveries}):
        ready_s = [max(each.ready_s.values()) for each in recoveries if each.kind == kind]
        kinds[kind] = {"faults": len(ready_s), "median_s": round(median(ready_s), 1), "most_s": round(max(ready_s), 1)}
    return {
        "faults": len(recoveries),
        "during_a_move": sum(each.hit_a_move for each in recoveries),
        "ready_after": kinds,
        "units": evidence.score.units_completed,
        "deliveries": evidence.score.deliveries,
        "resumes": sum(event.HasField("robot_resumed") for event in evidence.log),
        "acknowledged_events": len(evidence.acknowledged),
        "acknowledged_facts": len(evidence.facts),
        "replayed": {name: evidence.replay[name] for name in ("events", "decisions")},
    }


if __name__ == "__main__":
    typer.run(main)
