"""Answer a file of queries and claims."""

from collections.abc import Callable, Iterator
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.fact_tables import read_rows
from kitter.links.datasets import read_facts
from kitter.links.graph import Fact
from kitter.links.predictor import Candidate, Judgment, Predictor, Query

OPEN = "?"
ROWS_AT_ONCE = 256


def answer_file(
    predictor: Predictor, queries: Path, graph: Path | None, top: int, warn: Callable[[str], None]
) -> Iterator[tuple[Query, list[Candidate] | Judgment]]:
    """Yield each row's answer, in order, once every row has been found good. `graph` holds further facts."""
    rows = [(line, _query(cells[:3])) for line, cells in read_rows(queries)]
    if not rows:
        raise BadInput(f"{queries}: holds no queries")
    if graph:
        facts = read_facts(graph)
        if strange := sorted({relation for _, relation, _ in facts} - predictor.vocabulary.relation_ids.keys()):
            warn(f"{graph}: training never saw the relations {', '.join(strange[:5])}, so their facts are ignored")
        predictor = predictor.given(facts, alone=_stands_alone(predictor, facts, [query for _, query in rows]))
    for line, query in rows:
        try:
            predictor.check(query, open_parts=int(None in query))
        except BadInput as error:
            raise BadInput(f"{queries}:{line}: {error}") from error
    for start in range(0, len(rows), ROWS_AT_ONCE):
        batch = [query for _, query in rows[start : start + ROWS_AT_ONCE]]
        rankings = iter(predictor.rank([query for query in batch if None in query], top))
        judgments = iter(predictor.judge([_claim(query) for query in batch if None not in query]))
        yield from ((query, next(rankings) if None in query else next(judgments)) for query in batch)


def _query(cells: tuple[str, ...]) -> Query:
    head, relation, tail = (None if cell == OPEN else cell for cell in cells)
    return Query(head, relation, tail)


def _claim(query: Query) -> Fact:
    return query.head or "", query.relation or "", query.tail or ""


def _stands_alone(predictor: Predictor, facts: list[Fact], queries: list[Query]) -> bool:
    """Whether the facts are a world of their own, in which the model's entities would only be wrong answers.

    They are if neither they nor the queries name such an entity, and they use most of the relations asked about.
    """
    named = {name for head, _, tail, *_ in (*facts, *queries) for name in (head, tail)}
    used = {None, *(relation for _, relation, _ in facts)}
    mostly_used = 2 * sum(query.relation in used for query in queries) > len(queries)
    return mostly_used and named.isdisjoint(predictor.vocabulary.entity_ids)
