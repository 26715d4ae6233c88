"""`kitter demo`, `devices`, `trial` and `shadow`: the cell without real devices."""

from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import KitterError
from kitter_cli.output import JsonOption, print_json, print_result, progress_bar, tell

app = typer.Typer()

Seed = Annotated[int, typer.Option(min=0, help="Draws the operators, their choices and where the parts lie.")]
Recording = Annotated[Path | None, typer.Option(metavar="FILE.mcap", help="Also record the run.")]


@app.command()
def demo(
    recipe: Annotated[
        Path | None, typer.Option(metavar="RECIPE.yaml", help="Build this. New parts are taught first, from renders.")
    ] = None,
    units: Annotated[int | None, typer.Option(min=1, help="Stop after this many. Headless, the default is 3.")] = None,
    seed: Seed = 0,
    headless: Annotated[bool, typer.Option("--headless", help="Run at five times real time.")] = False,
    attended: Annotated[
        bool, typer.Option("--attended", help="You start each unit and make every touch, at the console.")
    ] = False,
    record: Recording = None,
    as_json: JsonOption = False,
) -> None:
    """Start the simulated cell and build units."""
    from kitter.progress.phrases import describe
    from kitter.settings import read_settings
    from kitter.simulation.scenario import Scenario
    from kitter.v1.events_pb2 import Event
    from kitter_cli.cells import run_to_end
    from kitter_cli.scenarios import demo_recipes
    from kitter_cli.simulating import HEADLESS_RATE, Watcher, simulate, with_parts_taught

    def announce(console_url: str) -> None:
        (tell if as_json or headless else print_result)(f"The cell is ready. Console: {console_url}")

    def comment(event: Event) -> None:
        if line := describe(event):
            tell(line)

    settings = read_settings().model_copy(update={"clock_rate": HEADLESS_RATE if headless else 1.0})
    built, releases = demo_recipes(settings, recipe)
    settings = with_parts_taught(settings, built)
    scenario = Scenario(seed=seed, recipes=built, units=units or (3 if headless else None), attended=attended)
    watcher, folder = Watcher(ready=announce, event=comment), recipe.parent if recipe else Path()
    score = run_to_end(simulate(settings, scenario, releases, watcher, record, folder))
    counts = ("units_completed", "deliveries", "wrong_deliveries", "repeated_deliveries", "operator_wait_s", "cycle_s")
    result = {name: round(getattr(score, name), 1) for name in counts}
    if as_json:
        print_json(result)
    else:
        print_result("\n".join(f"{name:20} {value}" for name, value in result.items()))
    if score.failure:
        raise KitterError(score.failure)
    if score.wrong_deliveries or score.repeated_deliveries:
        raise typer.Exit(1)
    if scenario.units and not score.finished:
        raise typer.Exit(130)


@app.command()
def devices(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Gets the cell file for `kitter up`, once.")],
    recipe: Annotated[
        list[Path] | None, typer.Option(metavar="RECIPE.yaml", help="Whose parts fill the bins; else the gearbox's.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Run a simulated robot, camera and pair of hands alone, to set up a cell on them as on real ones."""
    import os
    import sys

    from kitter.example import gearbox
    from kitter.settings import read_settings
    from kitter_cli import bench
    from kitter_cli.checks import require_simulator
    from kitter_cli.scenarios import as_built

    require_simulator()
    recipes = [as_built(path) for path in recipe] if recipe else [gearbox()]
    host, contents = bench.lay_out(folder, recipes, seed, read_settings().clock_rate)
    tell("\n  ".join(["The bins hold:", *contents]))
    tell(f"With the same KITTER_HOME, run: kitter up --config {folder / bench.CELL_FILE}")
    module = ("-P", "-m", "kitter_simulator.devices", str(folder / bench.SCENARIO_FILE), host)
    os.execve(sys.executable, [sys.executable, *module], {**os.environ, "OPENBLAS_NUM_THREADS": "1"})


@app.command()
def trial(
    subtasks: Annotated[int, typer.Option(min=1, help="How many handovers from one step to the next to score.")],
    seed: Seed = 0,
    withhold: Annotated[float, typer.Option(min=0, max=1, help="The share of `picks` facts to remove.")] = 0,
    reactive: Annotated[bool, typer.Option("--reactive", help="Fetch only once a step is complete.")] = False,
    record: Recording = None,
    as_json: JsonOption = False,
) -> None:
    """Score recognition, prediction, delivery and assembly in the simulated cell, on unseen variants."""
    from kitter.example.variants import training_variants
    from kitter.simulation.scenario import Scenario
    from kitter.simulation.withheld import WithheldScore
    from kitter_cli.cells import run_to_end, scratch_settings
    from kitter_cli.scenarios import trial_recipes
    from kitter_cli.simulating import HEADLESS_RATE, Watcher, simulate

    built, releases = trial_recipes(seed, subtasks, withhold)
    scenario = Scenario(seed=seed, recipes=built, subtasks=subtasks)
    withheld = WithheldScore(built, training_variants())
    with scratch_settings() as scratch, progress_bar("subtasks", subtasks) as show:
        settings = scratch.model_copy(update={"clock_rate": HEADLESS_RATE, "reactive": reactive})
        watcher = Watcher(
            event=lambda event: withheld.unit_started(event.unit_started),
            score=lambda score: show(score.recognition.trials),
        )
        score = run_to_end(simulate(settings, scenario, releases, watcher, record))
    stages = {name: getattr(score, name) for name in ("recognition", "prediction", "delivery", "assembly")}
    if as_json:
        counted = {name: {"trials": stage.trials, "passed": stage.passed} for name, stage in stages.items()}
        figures = {"abstained": score.abstained, "operator_wait_s": round(score.operator_wait_s, 1)}
        print_json({"stages": counted, **figures, "withheld": withheld.counts})
    else:
        for name, stage in stages.items():
            print_result(_share(name, stage.passed, stage.trials))
        print_result(f"{'abstained':16} {score.abstained:4}\nThe operator waited {score.operator_wait_s:.0f} s in all.")
        if facts := withheld.counts["trials"]:
            print_result(f"\nThe withheld facts alone:\n{_share('link model', withheld.counts['passed'], facts)}")
            for guess in ("commonest_part", "nearest_variant"):
                print_result(_share(guess.replace("_", " "), withheld.counts[guess], facts))
    if score.failure:
        raise KitterError(score.failure)
    if not score.finished:
        raise typer.Exit(130)


@app.command()
def shadow(
    builds: Annotated[Path, typer.Argument(metavar="BUILDS.csv")],
    kits: Annotated[Path | None, typer.Option(metavar="KITS.csv", help="Each product's kinds of part.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Play recorded builds through the services, and count how often the next part was in the tray."""
    from kitter.builds.files import read_builds, read_kits
    from kitter_cli import shadowing
    from kitter_cli.cells import run_to_end, scratch_settings

    recorded = read_builds(builds)
    parts = read_kits(kits, recorded) if kits else {}
    with scratch_settings() as settings, progress_bar("builds", len(recorded)) as show:
        tally = run_to_end(shadowing.shadow(settings, recorded, parts, show))
    first_guess, in_tray = tally.first_guess / tally.steps, tally.in_tray / tally.steps
    if as_json:
        print_json({"builds": len(recorded), "steps": tally.steps, "first_guess": first_guess, "in_tray": in_tray})
    else:
        print_result(f"{tally.steps} steps with a new part, in {len(recorded)} builds")
        print_result(f"ranked first  {first_guess:.1%}\nin the tray   {in_tray:.1%}")


def _share(name: str, passed: int, trials: int) -> str:
    return f"{name:16} {passed:4} of {trials:<4} {passed / max(trials, 1):7.1%}"
