"""`kitter graph align`: find the things that two graphs have in common."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import BadInput
from kitter_cli.output import JsonOption, print_json, print_result, tell

app = typer.Typer()


@app.command()
def align(
    left: Annotated[Path, typer.Argument(help="Facts as TSV: head, relation, tail. A tail in quotes is a value.")],
    right: Annotated[Path, typer.Argument(help="Likewise.")],
    least: Annotated[float, typer.Option(help="Report the matches above this probability.")] = 0.5,
    as_json: JsonOption = False,
) -> None:
    """List the things of two graphs that are the same, likeliest first."""
    from kitter import alignment
    from kitter.alignment.files import read_triples

    if not 0 <= least < 1:
        raise BadInput(f"--least must be from 0 to below 1, not {least:g}")
    matches = alignment.align(read_triples(left, tell), read_triples(right, tell), least=least)
    for match in matches:
        if as_json:
            print_json(asdict(match))
        else:
            print_result(f"{match.probability:.3f}\t{match.left}\t{match.right}")
    tell(f"{len(matches)} {'match' if len(matches) == 1 else 'matches'}")
