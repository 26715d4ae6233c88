"""`kitter habits`: learn how people build, forecast from it, and erase it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, progress_bar, tell

if TYPE_CHECKING:
    from kitter.builds.files import Build, Kits, Spellings
    from kitter.builds.model import Card, Verdict

app = typer.Typer(help="Learn how people build, forecast from it, and erase it.", no_args_is_help=True)

KitsOption = Annotated[Path | None, typer.Option(metavar="KITS.csv", help="Each product's kinds of part.")]
_PARTS_SHOWN = 3


@app.command()
def train(
    builds: Annotated[Path, typer.Argument(metavar="BUILDS.csv")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model's folder.")],
    kits: KitsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn from recorded builds which part comes next, and what a mistake looks like."""
    from kitter.builds.files import read_builds, read_kits

    spellings: Spellings = {}
    parts = read_kits(kits, spellings=spellings) if kits else {}
    card = _train(read_builds(builds, spellings=spellings), parts, spellings, out)
    if as_json:
        print_json({"model": str(out), "version": card.version, **card.metrics})
    else:
        print_result(f"{out}: version {card.version}, from {card.metrics['builds']:.0f} builds")
    if not card.thresholds:
        tell("Too few rows are marked as mistakes to learn from; the model flags what no earlier build did.")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL")],
    open_builds: Annotated[Path, typer.Argument(metavar="OPEN.csv")],
    kits: KitsOption = None,
    as_json: JsonOption = False,
) -> None:
    """For each unfinished build, rank the parts not used yet, and judge whether its last row is a mistake."""
    from kitter.builds.files import read_builds, read_kits

    with needing_extra("inference"):
        from kitter.builds.model import HabitsModel

    spellings: Spellings = {}
    habits = HabitsModel(model, read_kits(kits, spellings=spellings) if kits else None, spellings)
    builds = read_builds(open_builds)
    unfinished = [build for build in builds if not build.rows[-1].outcome]
    if not unfinished:
        raise BadInput(f"{open_builds}: has no unfinished build, whose last row leaves 'outcome' empty")
    if finished := len(builds) - len(unfinished):
        tell(f"{finished:,} builds have an outcome in their last row, and are passed over")
    for build in unfinished:
        _show(build.name, habits.judge(build), as_json=as_json)


@app.command()
def erase(
    operator: Annotated[str, typer.Argument(help="Their name or badge, as they give it at the bench.")],
    model: Annotated[
        list[Path] | None,
        typer.Option(help="Also train this model again without them. By default, KITTER_HABITS_MODEL."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Erase one operator's habits for good. The records of the units that they built stay."""
    from kitter.progress.words import check_given
    from kitter.settings import read_settings
    from kitter_cli.erasing import erase_from_cell

    check_given("operator's name or badge", operator)
    default = read_settings().habits_model
    builds = {str(folder): _erase_from_model(folder, operator) for folder in model or filter(None, [default])}
    units = erase_from_cell(operator, must_exist=not builds)
    if as_json:
        print_json({"units": units, "models": builds})
    else:
        print_result(f"{units:,} units of this cell will not be learned from again")
        for folder, count in builds.items():
            print_result(f"{folder}: {count:,} builds removed")


def _train(builds: "list[Build]", kits: "Kits", spellings: "Spellings", folder: Path) -> "Card":
    from kitter.builds.files import Recorded

    with needing_extra("train"):
        from kitter.builds import training

    with progress_bar("rounds", training.STAGES) as show:
        return training.train(Recorded(builds, kits, spellings), folder, show)


def _erase_from_model(folder: Path, operator: str) -> int:
    from kitter.builds.files import plain

    with needing_extra("inference"):
        from kitter.builds.model import HabitsModel

    model = HabitsModel(folder)
    others = [build for build in model.builds if build.operator != plain(operator)]
    if not others:
        raise BadInput(f"{folder}: holds only this operator's builds; delete the folder")
    if len(others) < len(model.builds):
        _train(others, model.kits, model.spellings, folder)
    return len(model.builds) - len(others)


def _show(build: str, verdict: "Verdict", *, as_json: bool) -> None:
    from kitter.builds.rules import kind_name

    breach = verdict.breach
    if as_json:
        print_json(
            {
                "build": build,
                "next_parts": [{"part": part, "probability": share} for part, share in verdict.next_parts],
                "last_is_mistake": verdict.last_is_mistake,
                "mistake": breach and {"kind": kind_name(breach.kind), "rule": breach.rule},
            }
        )
        return
    parts = ", ".join(f"{part} {share:.0%}" for part, share in verdict.next_parts[:_PARTS_SHOWN])
    print_result(f"{build}: next {parts or 'nothing'}")
    if breach:
        kind = kind_name(breach.kind).replace("_", " ")
        print_result(f"    the last row looks like a mistake ({verdict.last_is_mistake:.2f}), {kind}: {breach.rule}")
