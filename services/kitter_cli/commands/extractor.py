"""`kitter extractor`: train and run the joint extractor of entities and relations."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, tell

if TYPE_CHECKING:
    from kitter.extraction.sentences import Sentence

app = typer.Typer(help="Train and run the extractor of entities and relations in text.", no_args_is_help=True)

ModelArgument = Annotated[Path, typer.Argument(help="The model's folder.")]


@app.command()
def train(
    folder: Annotated[Path, typer.Argument(help="Holds train.jsonl, and perhaps valid.jsonl.")],
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    encoder: Annotated[str, typer.Option(help="A Hugging Face name, or a folder.")] = "FacebookAI/roberta-base",
    adversarial: Annotated[bool, typer.Option(help="Use free adversarial training.")] = True,
    minutes: Annotated[float, typer.Option(help="The most time to take.")] = 25,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="For the weights and the order of the sentences.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Train an extractor on labelled sentences."""
    started_s = time.monotonic()
    from kitter.extraction.sentences import read_labelled

    if not minutes > 0:
        raise BadInput(f"--minutes must be more than 0, not {minutes:g}")
    sentences = read_labelled(folder / "train.jsonl")
    if not any(sentence.entities for sentence in sentences):
        raise BadInput(f"{folder / 'train.jsonl'}: holds no entity to learn from")
    valid = read_labelled(folder / "valid.jsonl") if (folder / "valid.jsonl").exists() else []
    with needing_extra("train"):
        from kitter.extraction.training.train import train as train_model

    minutes -= (time.monotonic() - started_s) / 60
    card = train_model(
        sentences, valid, out, encoder=encoder, adversarial=adversarial, minutes=minutes, seed=seed, report=tell
    )
    if as_json:
        print_json(card.model_dump(exclude={"labels", "files"}))
    else:
        print_result(f"{out}: extractor {card.version}, after {card.steps} steps")
        print_result(f"on valid.jsonl: {_figures(card.metrics)}" if valid else "not measured: no valid.jsonl")


@app.command()
def run(
    model: ModelArgument,
    file: Annotated[Path, typer.Argument(help="JSON Lines, each with tokens or a text.")],
    as_json: JsonOption = False,
) -> None:
    """Find the entities and relations in each line."""
    from kitter.extraction.sentences import read_tokens

    for sentence in _extract(model, read_tokens(file)):
        print_json(sentence.model_dump()) if as_json else print_result(_described(sentence))


@app.command()
def evaluate(
    model: ModelArgument,
    file: Annotated[Path, typer.Argument(help="JSON Lines of labelled sentences.")],
    as_json: JsonOption = False,
) -> None:
    """Measure micro F1. An entity counts with its exact span and type, and a relation with both such entities."""
    from kitter.extraction.metrics import f1_scores
    from kitter.extraction.sentences import read_labelled

    true = read_labelled(file)
    if not true:
        raise BadInput(f"{file}: holds no sentences")
    figures = f1_scores(_extract(model, [sentence.tokens for sentence in true]), true)
    print_json(figures) if as_json else print_result(_figures(figures))


def _extract(model: Path, sentences: list[tuple[str, ...]]) -> "list[Sentence]":
    with needing_extra("text"):
        from kitter.extraction.extractor import Extractor
    return Extractor.load(model).extract(sentences)


def _described(sentence: "Sentence") -> str:
    names = [sentence.words(entity) for entity in sentence.entities]
    lines = [f"{e.probability:.2f}  {name}: {e.type}" for name, e in zip(names, sentence.entities, strict=True)]
    lines += [f"{r.probability:.2f}  {names[r.head]} -{r.type}-> {names[r.tail]}" for r in sentence.relations]
    return "\n  ".join([" ".join(sentence.tokens), *lines])


def _figures(figures: dict[str, float]) -> str:
    return "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
