"""Time every feature through each interface that has it, on a small input and on one ten times the usual size."""

import json
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated

import typer

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from benchmarks.suite.features import FEATURES  # noqa: E402
from benchmarks.suite.measuring import measure  # noqa: E402
from benchmarks.suite.studies import studies  # noqa: E402


def main(
    only: Annotated[str, typer.Option(help="A pattern of FEATURE/INTERFACE/SIZE, such as 'graph*/grpc/*'.")] = "*",
    data: Annotated[
        Path | None, typer.Option(help="Public data. With it, the studies run too: peers, training, the whole cell.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each row as JSON.")] = False,
) -> None:
    """The inputs are made up from a seed. It exits with 1 if anything fails."""
    has_failed = False
    if not as_json:
        print("| Feature | Input | Interface | Seconds | Peak MB |\n|---|---|---|---|---|")
    for row in (row for feature in FEATURES for row in measure(feature, only)):
        has_failed |= bool(row.failure)
        figures = f"failed: {row.failure} |" if row.failure else f"{row.seconds:.3f} | {row.peak_mb:.0f}"
        line = f"| {row.feature} | {row.size:,} {row.unit} | {row.interface} | {figures} |"
        print(json.dumps(row._asdict()) if as_json else line, flush=True)
    for name, arguments in studies(data.absolute()).items() if data else ():
        if fnmatch(f"study/{name}", only):
            print(f"\n## {name}\n", file=sys.stderr if as_json else sys.stdout, flush=True)
            command = [sys.executable, "-m", *map(str, arguments)]
            has_failed |= bool(subprocess.run(command, cwd=ROOT, stdout=sys.stderr if as_json else None).returncode)
    raise typer.Exit(int(has_failed))


typer.run(main)
