"""Read and write facts as TSV and CSV."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from kitter.errors import BadInput
from kitter.files.fact_tables import FACTS, Layout, guarded, read_rows
from kitter.knowledge.facts import ACCEPTED, link_of
from kitter.v1.graph_pb2 import Fact

COLUMNS = (*FACTS.required, *FACTS.optional)

_WITH_EVIDENCE = Layout(named=("sentence", "confidence"))
_NUMBER = re.compile(r"\d*[.,]?\d+([eE]-\d+)?")


def read_table(path: Path, source: str, warn: Callable[[str], None]) -> Iterator[Fact]:
    name = path.name
    for line, cells in read_rows(path, _WITH_EVIDENCE, warn):
        try:
            yield _fact(source, f"{name}:{line}", *cells)
        except ValueError as error:
            raise BadInput(f"{path}:{line}: {error}") from None


def write_tsv(facts: Iterable[Fact], out: TextIO) -> None:
    """As data sets are: no header, and types only in the rows that have any."""
    rows = (row if any(row[3:]) else row[:3] for row in map(_row, facts))
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(rows)


def write_csv(facts: Iterable[Fact], out: TextIO) -> None:
    """All is quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name either."""
    csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows([COLUMNS, *map(_row, facts)])


def _row(fact: Fact) -> list[str]:
    cells = (*link_of(fact.triple), fact.head_type, fact.tail_type)
    return [guarded(cell) for cell in cells]


def _fact(source: str, place: str, *cells: str) -> Fact:
    """Field by field, which takes half the time of keywords."""
    head, relation, tail, head_type, tail_type, sentence, confidence = cells
    if confidence and not _NUMBER.fullmatch(confidence):
        raise ValueError(f"the confidence {confidence!r} is no number from 0 to 1")
    fact = Fact()
    triple = fact.triple
    triple.head, triple.relation, triple.tail = head, relation, tail
    fact.status, fact.source, fact.place = ACCEPTED, source, place
    fact.confidence = float(confidence.replace(",", ".")) if confidence else 1
    if head_type or tail_type or sentence:
        fact.head_type, fact.tail_type, fact.sentence = head_type, tail_type, sentence
    return fact
