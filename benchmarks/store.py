"""Time `kitter graph import` of a facts file, as a user runs it, into a new store and then once more.

    python benchmarks/store.py FACTS.tsv [--neo4j]

With --neo4j it starts a Neo4j server of its own, as the tests do.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import typer

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.commands import KITTER
from support.neo4j_server import neo4j_server


def main(facts: Path, neo4j: bool = False) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        neo4j_server(Path(folder)) if neo4j else nullcontext({"KITTER_NEO4J_URL": ""}) as variables,
    ):
        environment = {**os.environ, **variables, "KITTER_HOME": f"{folder}/home"}
        for what, arguments in [
            ("import", ["import", facts]),
            ("import again", ["import", facts]),
            ("export", ["export", "--out", f"{folder}/facts.tsv"]),
            ("backup", ["backup", f"{folder}/backup"]),
            ("where-used", ["where-used", "nut"]),
        ]:
            started_s = time.monotonic()
            subprocess.run([KITTER, "graph", *arguments], env=environment, stdout=sys.stderr, check=True)
            print(f"{what}: {time.monotonic() - started_s:.1f} s", flush=True)


if __name__ == "__main__":
    typer.run(main)
