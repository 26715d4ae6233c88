"""`kitter model`: train, evaluate and ask link predictors."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, tell

if TYPE_CHECKING:
    from kitter.links.datasets import Dataset
    from kitter.links.graph import Fact

app = typer.Typer(help="Train, evaluate and ask link predictors.", no_args_is_help=True)

ModelArgument = Annotated[Path, typer.Argument(help="The model's folder.")]
NoTypesOption = Annotated[bool, typer.Option("--no-types", help="Turn the type rules off.")]


@app.command()
def train(
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    folder: Annotated[
        Path | None, typer.Argument(help="Holds train.tsv; perhaps valid.tsv, valid_negatives.tsv, entity_types.tsv.")
    ] = None,
    from_graph: Annotated[bool, typer.Option("--from-graph", help="Learn from the plant's accepted facts.")] = False,
    method: Annotated[
        str,
        typer.Option(
            help="auto, paths, argat, argat-mi, argat-kan, argat-mi-kan, rotate, distmult, complex, transe or "
            "hgcn-transe."
        ),
    ] = "auto",
    minutes: Annotated[float | None, typer.Option(help="The most time to take; 5 unless --steps is given.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="The most steps for each network.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="With --steps alone, it fixes the model.")] = 0,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run that last wrote to --out.")] = False,
    no_types: NoTypesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Train a link predictor."""
    started_s = time.monotonic()
    from kitter.links.datasets import Dataset

    if from_graph == (folder is not None):
        raise BadInput("give either a folder of facts or --from-graph")
    if minutes is not None and not minutes > 0:
        raise BadInput(f"--minutes must be more than 0, not {minutes:g}")
    dataset = Dataset.read(folder) if folder else _accepted_facts()
    with needing_extra("train"):
        from kitter.links.training.train import train as train_model

    if folder:
        _warn_of_test_leaks(dataset, folder / "test.tsv")
    card = train_model(
        replace(dataset, types={}) if no_types else dataset,
        out,
        method=method,
        minutes=None if minutes is None else minutes - (time.monotonic() - started_s) / 60,
        steps=steps,
        seed=seed,
        resume=resume,
        report=tell,
    )
    if as_json:
        print_json(card.model_dump(exclude={"calibration", "unseen_calibration", "files"}))
    else:
        print_result(f"{out}: {card.method} {card.version}, abstains below {card.threshold:g}")
        print_result(f"on validation facts: {_figures(card.metrics)}")


@app.command()
def evaluate(
    model: ModelArgument,
    folder: Annotated[
        Path, typer.Argument(help="Holds train.tsv and test.tsv; perhaps valid.tsv, test_negatives.tsv.")
    ],
    task: Annotated[Literal["entity", "relation", "judgment"], typer.Option(help="What to measure.")] = "entity",
    no_types: NoTypesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Measure a model on test facts: filtered, in both directions, with ties at their mean rank."""
    from kitter.links.evaluation import evaluate as evaluate_model
    from kitter.links.predictor import Predictor

    predictor = Predictor.load(model, types=not no_types)
    figures = evaluate_model(predictor, folder, task, warn=lambda warning: tell(f"warning: {warning}"))
    print_json(figures) if as_json else print_result(_figures(figures))


@app.command()
def predict(
    model: ModelArgument,
    queries: Annotated[Path, typer.Argument(help="Triples: with one ? to rank answers, with none to judge.")],
    top: Annotated[int, typer.Option(min=1, help="The most answers for a query.")] = 10,
    graph: Annotated[Path | None, typer.Option(help="Facts, and entities, that training never saw.")] = None,
    no_types: NoTypesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Rank the answers to queries, or judge triples, with the facts behind each."""
    from kitter.links.predictor import Judgment, Predictor
    from kitter.links.questions import answer_file

    predictor = Predictor.load(model, threads=2, types=not no_types)
    for query, answer in answer_file(predictor, queries, graph, top, warn=lambda warning: tell(f"warning: {warning}")):
        asked = [part or "?" for part in query[:3]]
        if isinstance(answer, Judgment):
            document = answer._asdict()
            lines = [_line(answer.probability, "holds" if answer.holds else "does not hold", answer.because)]
        else:
            sure = bool(answer) and answer[0].probability >= predictor.card.threshold
            document = {"candidates": [candidate._asdict() for candidate in answer], "sure": sure}
            lines = [_line(probability, name, because) for name, probability, because in answer]
            lines += [] if sure else [f"  unsure: no answer reaches {predictor.card.threshold:g}"]
        print_json({"query": asked} | document) if as_json else print_result("\n".join([" ".join(asked), *lines]))


def _accepted_facts() -> "Dataset":
    from kitter.home import Home
    from kitter.links.datasets import Dataset
    from kitter.settings import read_settings
    from kitter.tasks.facts import INSTANCE
    from kitter_cli.recipe_store import accepted_facts

    facts, types = accepted_facts(Home(read_settings().home))
    facts = [fact for fact in facts if not fact[0].startswith(INSTANCE)]  # Executions are a log, not knowledge.
    return Dataset(facts, types={entity: [kind] for entity, kind in types.items()})


def _warn_of_test_leaks(dataset: "Dataset", path: Path) -> None:
    """The test facts serve this warning alone. Training never gets them, and does not mind if they are unreadable."""
    from kitter.links.datasets import leak_warnings, read_facts

    try:
        test = read_facts(path) if path.is_file() else []
    except BadInput as error:
        tell(f"warning: not checked for leaks: {error}")
        return
    for warning in leak_warnings(dataset.train, test, "test"):
        tell(f"warning: {warning}")


def _figures(figures: dict[str, float]) -> str:
    return "  ".join(f"{name} {value:.3f}" for name, value in figures.items())


def _line(probability: float, answer: str, because: "list[Fact]") -> str:
    reasons = f"  ({'; '.join(' '.join(fact) for fact in because)})" if because else ""
    return f"  {probability:.3f}  {answer}{reasons}"
