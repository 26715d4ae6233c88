"""Check facts against the ontology before they are written."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, filterfalse, islice, product, starmap

from kitter.errors import BadInput, unknown_name
from kitter.knowledge.facts import ACCEPTED, REJECTED, SAME_AS, link_of
from kitter.knowledge.merges import Marks, Merges
from kitter.knowledge.ontology import Ontology, term
from kitter.knowledge.store import Pattern, Store
from kitter.v1.graph_pb2 import Fact

MAX_NAME = 1_000
"""Characters. Neo4j cannot index a much longer name."""
MAX_TERMS = 5_000
"""Different relations, and different types, in one write. Neo4j has room for 65,535 relations."""
MOST_SHOWN = 10
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")

Fault = tuple[Fact, str]


def respell(ontology: Ontology, facts: Iterable[Fact]) -> None:
    """Give the relations and types that the ontology knows its spelling, in place.

    Camel case is checked too, but stays, since an extractor or an RDF tool expects its labels back as it gave them.
    """

    def respelt(name: str) -> str:
        return term(name) if term(name) == term(name.casefold()) else name

    relation = cache(lambda name: respelt(name) if ontology.relation(name) else name)
    kind = cache(lambda name: respelt(name) if ontology.lineage(name) else name)
    for fact in facts:
        triple = fact.triple
        if (spelt := relation(triple.relation)) != triple.relation:
            triple.relation = spelt
        if fact.head_type or fact.tail_type:
            fact.head_type, fact.tail_type = kind(fact.head_type), kind(fact.tail_type)


def unknown_terms(ontology: Ontology, facts: Sequence[Fact]) -> tuple[list[str], list[str]]:
    """The relations and the types that pass unchecked, since the ontology does not have them."""
    relations = {fact.triple.relation for fact in facts}
    kinds = ({fact.head_type for fact in facts} | {fact.tail_type for fact in facts}) - {""}
    if max(len(relations), len(kinds)) > MAX_TERMS:
        raise BadInput(f"more than the limit of {MAX_TERMS:,} relations or types; are the columns in the right order?")
    return sorted(filterfalse(ontology.relation, relations)), sorted(filterfalse(ontology.lineage, kinds))


def admit(store: Store, ontology: Ontology, facts: Sequence[Fact], replaced_sources: Collection[str] = ()) -> None:
    """Raise BadInput unless all of `facts` may be written."""
    lines = [describe(fault) for fault in islice(faults(store, ontology, facts, replaced_sources), MOST_SHOWN + 1)]
    if lines:
        raise BadInput("\n".join(lines[:MOST_SHOWN]) + "\nand more" * (len(lines) > MOST_SHOWN))


def faults(
    store: Store, ontology: Ontology, facts: Sequence[Fact], replaced_sources: Collection[str] = ()
) -> Iterator[Fault]:
    yield from _malformed(facts)
    standing = [fact for fact in facts if fact.status != REJECTED]
    if ontology.closed:
        yield from _not_listed(ontology, standing)
    is_ruled = cache(ontology.relation)
    checked = [fact for fact in standing if fact.head_type or fact.tail_type or is_ruled(fact.triple.relation)]
    if not checked:
        return
    stored_types = store.types({name for fact in checked for name, _ in _ends(fact)}, replaced_sources)
    types = defaultdict(set, {name: set(kinds) for name, kinds in stored_types.items()})
    yield from _second_types(ontology, checked, types)
    yield from _broken_rules(ontology, checked, types)
    yield from _wrong_merges(store, ontology, checked, types)
    # Facts that passed while an entity had no type have to hold now that it has one.
    first_typed = [name for name, kinds in types.items() if kinds and name not in stored_types]
    for pattern in (Pattern(heads=first_typed, status=ACCEPTED), Pattern(tails=first_typed, status=ACCEPTED)):
        earlier = (fact for fact in store.facts(pattern) if fact.source not in replaced_sources)
        yield from _broken_rules(ontology, earlier, types)


def describe(fault: Fault) -> str:
    fact, cause = fault
    return f"{fact.place or fact.source}: {' '.join(name[:80] for name in link_of(fact.triple))!r}: {cause}"


def _malformed(facts: Iterable[Fact]) -> Iterator[Fault]:
    for fact in facts:
        names = link_of(fact.triple)
        text = "".join(names) + fact.head_type + fact.tail_type
        if not all(names) or not fact.source:
            yield fact, "a head, a relation, a tail and a source are all needed"
        elif len(text) > MAX_NAME and max(map(len, (*names, fact.head_type, fact.tail_type))) > MAX_NAME:
            yield fact, f"a name is longer than the limit of {MAX_NAME:,} characters"
        elif not text.isprintable() and _CONTROL.search(text):
            yield fact, "a name holds a tab, a line break or another character that cannot be shown"
        elif not 0 <= fact.confidence <= 1:
            yield fact, f"the confidence {fact.confidence:g} is not from 0 to 1"


def _not_listed(ontology: Ontology, facts: Iterable[Fact]) -> Iterator[Fault]:
    for fact in facts:
        if not ontology.relation(fact.triple.relation):
            yield fact, unknown_name("relation", fact.triple.relation, ontology.relations)
        for kind in (fact.head_type, fact.tail_type):
            if kind and not ontology.lineage(kind):
                yield fact, unknown_name("type", kind, ontology.types)


def _ends(fact: Fact) -> tuple[tuple[str, str], tuple[str, str]]:
    return (fact.triple.head, fact.head_type), (fact.triple.tail, fact.tail_type)


def _second_types(ontology: Ontology, facts: Iterable[Fact], types: Mapping[str, set[str]]) -> Iterator[Fault]:
    """Also adds to `types` those that the accepted facts give."""
    for fact in facts:
        for name, kind in _ends(fact):
            if fact.status != ACCEPTED or not kind or kind in types[name]:
                continue
            if rivals := sorted(other for other in types[name] if ontology.exclude_each_other(kind, other)):
                yield fact, f"{name!r} has the type {rivals[0]}, so it cannot have the type {kind} too"
            else:
                types[name].add(kind)


def _broken_rules(ontology: Ontology, facts: Iterable[Fact], types: Mapping[str, set[str]]) -> Iterator[Fault]:
    relation_named, allows = cache(ontology.relation), cache(ontology.allows)
    for fact in facts:
        if not (relation := relation_named(fact.triple.relation)):
            continue
        for end, allowed, (name, kind) in zip(
            ("head", "tail"), (relation.heads, relation.tails), _ends(fact), strict=True
        ):
            kinds = {kind} if kind else types[name]
            if kinds and not any(allows(each, allowed) for each in kinds):
                yield (
                    fact,
                    f"its {end} must have the type {' or '.join(allowed)}, but {name!r} has the type {min(kinds)}",
                )


def _wrong_merges(
    store: Store, ontology: Ontology, facts: Sequence[Fact], types: Mapping[str, set[str]]
) -> Iterator[Fault]:
    """A merge joins two whole groups of names, so no member of one may clash with a member of the other."""
    if not (proposed := [fact for fact in facts if fact.triple.relation == SAME_AS]):
        return
    merges = Merges.stored(store)
    names = merges.names(name for fact in proposed for name, _ in _ends(fact))
    types = {**store.types(names), **types}
    marks = Marks([*store.facts(Pattern(heads=names, status=ACCEPTED)), *facts], ontology)
    for fact in proposed:
        duplicate, _, kept = link_of(fact.triple)
        pairs = list(product(merges.names([duplicate]), merges.names([kept])))
        clashes = chain(
            filter(None, starmap(marks.clash, pairs)),
            (
                f"{one!r} has the type {kinds[0]} and {other!r} the type {kinds[1]}"
                for one, other in pairs
                for kinds in product(types.get(one, ()), types.get(other, ()))
                if ontology.exclude_each_other(*kinds)
            ),
        )
        if duplicate == kept:
            yield fact, "a name cannot be merged with itself"
        elif merges.name(duplicate) != merges.name(kept) and (clash := next(clashes, None)):
            yield fact, f"{clash}, so they never merge"
        elif fact.status == ACCEPTED:
            merges.join(duplicate, kept)
