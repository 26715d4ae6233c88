"""Read a graph to align, in which quotes mark a value."""

from collections.abc import Callable
from pathlib import Path

from kitter.alignment.things import Triple, is_value
from kitter.errors import BadInput
from kitter.files.fact_tables import Layout, read_rows

MAX_FACTS = 200_000


def read_triples(path: Path, warn: Callable[[str], None] | None = None) -> list[Triple]:
    """Rows of head, relation and tail, and perhaps the two types, which become facts of their own."""
    triples: list[Triple] = []
    for line, row in read_rows(path, Layout(max_rows=MAX_FACTS, keeps_quotes=True), warn):
        head, relation, tail, head_type, tail_type = row
        if is_value(head):
            raise BadInput(f"{path}:{line}: the head is in quotes, which only a tail that is a value may be")
        triples.append((head, relation, tail))
        types = ((head, head_type), (tail, tail_type))
        triples += [(name, "type", f'"{kind}"') for name, kind in types if kind and not is_value(name)]
    if not triples:
        raise BadInput(f"{path}: holds no facts")
    return triples
