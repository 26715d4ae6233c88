"""`kitter task`: transfer tasks that are given in words. The other commands of the group are added here."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.commands import task_running, task_templates
from kitter_cli.output import JsonOption, print_json, print_result, progress_bar, tell

if TYPE_CHECKING:
    from kitter.tasks.choice.answers import Answer, Method

app = typer.Typer(help="Transfer and run tasks, and draft their templates.", no_args_is_help=True)
for commands in (task_running, task_templates):
    app.add_typer(commands.app)

KnownArgument = Annotated[Path, typer.Argument(metavar="KNOWN.jsonl", help="Tasks with their actions, one a line.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32, help="For a method that trains a network.")]
_SHOWN_FROM = 1_000


@app.command()
def transfer(
    known_file: KnownArgument,
    new_file: Annotated[Path, typer.Argument(metavar="NEW.jsonl", help="Tasks without them.")],
    method: Annotated[
        str | None, typer.Option(help="evidence (the default), shortest-path, distmult, transe or hgcn-transe.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A folder that `task train` wrote.")] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Give each new task the actions of the nearest known one."""
    from kitter.tasks.cases import read_known, read_new
    from kitter.tasks.choice.answers import answer_all
    from kitter.tasks.choice.methods import DEFAULT, prepare

    if model and method not in (None, "hgcn-transe"):
        raise BadInput(f"--model holds an hgcn-transe, so it cannot go with --method {method}")
    known, new = read_known(known_file), read_new(new_file)
    if len(known) >= _SHOWN_FROM:
        tell(f"learning from {len(known):,} tasks")
    chosen: Method
    if model:
        with needing_extra("inference"):
            from kitter.tasks.choice.gcn import Gcn
            from kitter.tasks.choice.nearest import Nearest
        chosen = Nearest(known, Gcn.load(model).likeness(known))
    else:
        chosen = prepare(method or DEFAULT, known, new, seed, tell)
    with progress_bar("tasks", len(new)) if len(new) >= _SHOWN_FROM else nullcontext(lambda _: None) as show:
        answers = []
        for answer in answer_all(chosen, new):
            answers.append(answer)
            show(len(answers))
    for answer in answers:
        print_json(answer.model_dump()) if as_json else print_result(_words(answer))


@app.command()
def train(
    source: Annotated[
        Path, typer.Argument(metavar="KNOWN.jsonl", help="Tasks with their actions; or a folder of a cell's templates.")
    ],
    out: Annotated[Path, typer.Option(help="The model's folder.")],
    steps: Annotated[int, typer.Option(min=1, help="The most steps to take.")] = 300,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Train the relational GCN, for `task transfer --model` or `model swap`."""
    from kitter.tasks.cases import read_known
    from kitter.tasks.templates import read_templates

    with needing_extra("train"):
        from kitter.tasks.transfer import as_known_case
    if source.is_dir():
        known = [as_known_case(template.task(name)) for name, template in read_templates(source).items()]
    else:
        known = read_known(source)
    with needing_extra("train"):
        from kitter.files.models import make_room, write_model
        from kitter.tasks.choice.gcn import KIND, Card
        from kitter.tasks.choice.training import train_gcn
    make_room(out, Card, KIND)
    card, files = train_gcn(known, seed=seed, steps=steps, report=tell)
    write_model(out, card, files)
    print_json(card.model_dump()) if as_json else print_result(f"{out}: version {card.version}, {card.steps} steps")


def _words(answer: "Answer") -> str:
    if answer.source is None:
        return f"{answer.task}: no known task is near enough"
    actions = ", ".join(f"{step.verb} {step.object}".strip() for step in answer.actions)
    added = f", adding {', '.join(step.verb for step in answer.added)}" if answer.added else ""
    origin = f"from {answer.source}{added}, by {', '.join(answer.decided_by)}"
    return (
        f"{answer.task}: {actions}\n  {origin}; confidence {answer.confidence:.2f}{'' if answer.sure else ', unsure'}"
    )
