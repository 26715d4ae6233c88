"""Measure alignment on a folder of left.tsv, right.tsv and gold.tsv: F1, and the time with reading the files."""

import json
import time
from pathlib import Path

import typer

from kitter.alignment import align
from kitter.alignment.files import read_triples


def main(folder: Path) -> None:
    started_s = time.perf_counter()
    left = read_triples(folder / "left.tsv")
    matches = align(left, read_triples(folder / "right.tsv"))
    seconds = time.perf_counter() - started_s

    gold = {tuple(line.split("\t")) for line in (folder / "gold.tsv").read_text().splitlines()}
    # A reference lists one type of thing, such as persons, though their addresses match as well.
    types = {head: tail for head, relation, tail in left if relation == "type"}
    listed = {types.get(one) for one, _ in gold}
    found = {(match.left, match.right) for match in matches if types.get(match.left) in listed}
    figures = {
        "f1": round(2 * len(found & gold) / (len(found) + len(gold)), 4),
        "right": len(found & gold),
        "wrong": len(found - gold),
        "missed": len(gold - found),
        "seconds": round(seconds, 1),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    typer.run(main)
