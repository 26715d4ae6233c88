"""Results go to standard output and progress to standard error."""

import json
import sys
from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def print_json(document: object) -> None:
    print(json.dumps(document, ensure_ascii=False), flush=True)


def tell(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
