"""Run each row that the results file lacks, one at a time, and append its figures to that file."""

import json
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.links import accuracy, latency, peer

MINUTES = {"assembly101": 5, "umls": 1, "codex-s": 2, "fb237_v1": 2, "wn18rr": 5, "fb15k237": 60}
TYPED_METHODS = ("rotate", "distmult", "complex")
METHODS = ("argat", "argat-mi", "argat-kan", "argat-mi-kan", *TYPED_METHODS, "transe", "hgcn-transe")
SEEDS = (42, 43, 44)

Row = Callable[[], dict[str, float]]


def rows(graphs: Path, models: Path, minutes: float | None) -> dict[str, Row]:
    found: dict[str, Row] = {}
    for graph, allowed in MINUTES.items():
        found[f"auto/{graph}"] = partial(
            accuracy.command_row, graphs / graph, models / graph, "auto", minutes or allowed
        )
    for method in METHODS:
        found[f"minute/{method}"] = partial(
            accuracy.command_row, graphs / "umls", models / method, method, minutes or 1
        )
    for seed in SEEDS:
        for graph in ("umls", "assembly101"):
            for method in METHODS:
                found[f"papers/{graph}/{method}/{seed}"] = partial(accuracy.paper_row, graphs / graph, method, seed)
        for method in TYPED_METHODS:
            untyped = partial(accuracy.paper_row, graphs / "assembly101", method, seed, types=False)
            found[f"papers/assembly101/{method}-no-types/{seed}"] = untyped
    for graph in ("assembly101", "umls", "codex-s"):
        found[f"peer/{graph}"] = partial(peer.race, graphs / graph, minutes or 1)
    found["peer/evaluation"] = partial(peer.evaluation, graphs / "fb15k237", models / "evaluated")
    found["latency/grpc"] = partial(latency.over_grpc, graphs / "assembly101", models / "assembly101")
    found["latency/embedding"] = partial(latency.of_embedding, graphs / "wn18rr")
    found["hour/wn18rr"] = partial(
        accuracy.command_row, graphs / "wn18rr", models / "hour", "argat-mi-kan", minutes or 60
    )
    return found


def main(
    graphs: Annotated[Path, typer.Argument(help="Holds a folder for each graph.")],
    results: Annotated[Path, typer.Argument(help="JSON lines. Models are kept in a folder beside it.")],
    only: Annotated[str, typer.Option(help="A pattern of rows, such as 'papers/umls/*'.")] = "*",
    minutes: Annotated[float | None, typer.Option(help="In place of each timed row's own limit.")] = None,
) -> None:
    done = {json.loads(line)["row"] for line in results.read_text().splitlines()} if results.exists() else set()
    for name, row in rows(graphs, results.with_suffix(".models"), minutes).items():
        if fnmatch(name, only) and name not in done:
            line = json.dumps({"row": name} | {figure: round(value, 4) for figure, value in row().items()})
            print(line, flush=True)
            with results.open("a") as file:
                print(line, file=file)


typer.run(main)
