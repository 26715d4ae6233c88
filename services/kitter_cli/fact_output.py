"""Show facts to people and to scripts."""

from collections.abc import Iterable, Sequence
from typing import Any

from kitter.knowledge.facts import basis_word, link_of, status_word
from kitter.v1.graph_pb2 import AddFactsResponse, Fact
from kitter_cli.output import print_json, print_result, tell

_MOST_NAMED = 5


def fact_document(fact: Fact) -> dict[str, Any]:
    head, relation, tail = link_of(fact.triple)
    details = {field.name: value for field, value in fact.ListFields() if field.name != "triple"}
    return {"head": head, "relation": relation, "tail": tail, **details} | {
        "status": status_word(fact.status),
        "basis": basis_word(fact.basis),
        "confidence": fact.confidence,
        "because": [link_of(triple) for triple in fact.because],
    }


def fact_words(fact: Fact) -> str:
    head, relation, tail = link_of(fact.triple)
    return f"{head} -{relation}-> {tail}" + (f" x{fact.count}" if fact.count else "")


def evidence_lines(fact: Fact) -> list[str]:
    lines = [f"from {fact.source}" + (f", at {fact.place}" if fact.place else "")]
    if fact.sentence:
        lines.append(f"{fact.sentence!r}" + (f", which says {fact.tail_words!r}" if fact.tail_words else ""))
    if fact.because:
        lines.append(because_words(map(link_of, fact.because)))
    if fact.reviewer:
        lines.append(f"{status_word(fact.status)} by {fact.reviewer} at {fact.reviewed_at}")
    return lines


def because_words(links: Iterable[Sequence[str]]) -> str:
    return "because " + "; ".join(f"{head} -{relation}-> {tail}" for head, relation, tail in links)


def report_added(answer: AddFactsResponse, verb: str, *, as_json: bool) -> None:
    for what, names in (("relations", answer.unknown_relations), ("types", answer.unknown_types)):
        if names:
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            tell(f"warning: not checked, since the ontology lacks the {what} {', '.join(names[:_MOST_NAMED])}{more}")
    for cause in answer.drop_causes:
        tell(f"warning: dropped {cause}")
    counts = {verb: answer.added, "unchanged": answer.unchanged, "removed": answer.removed, "dropped": answer.dropped}
    if as_json:
        unknown = {"unknown_relations": list(answer.unknown_relations), "unknown_types": list(answer.unknown_types)}
        print_json(counts | unknown)
    else:
        print_result(", ".join(f"{count:,} {word}" for word, count in counts.items() if count or word == verb))
