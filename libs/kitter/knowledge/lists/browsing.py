"""Search the graph's names, and walk from an entity to its neighbours."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from kitter.knowledge.facts import ACCEPTED, REJECTED, SAME_AS, Link, link_of
from kitter.knowledge.lists.paging import page_of, size_of, words_of
from kitter.knowledge.merges import Merges
from kitter.knowledge.releases import RECIPE
from kitter.knowledge.store import Pattern, Store
from kitter.v1 import graph_pb2 as pb

MOST_AROUND = 2_000
_MOST_BYTES_AROUND = 2_000_000


def entities(store: Store, request: pb.ListEntitiesRequest) -> pb.ListEntitiesResponse:
    if words := words_of(request.text):
        names, total = store.entities(words, request.offset, size_of(request))
    else:
        products = store.groups(RECIPE)
        names, total = page_of(products, request), len(products)
    types = store.types(names)
    found = [pb.Entity(name=name, types=sorted(types.get(name, ()))) for name in names]
    return pb.ListEntitiesResponse(entities=found, total=total)


def neighbours(store: Store, request: pb.ListNeighboursRequest) -> pb.ListNeighboursResponse:
    merges = Merges.stored(store)
    name, *merged = names = merges.names([request.name])
    stating: dict[tuple[str, bool, str], list[pb.Fact]] = defaultdict(list)
    for incoming, pattern in ((False, Pattern(heads=names)), (True, Pattern(tails=names))):
        for fact in store.facts(pattern):
            triple = fact.triple
            if fact.status != REJECTED and (triple.relation != SAME_AS or fact.status != ACCEPTED):
                stating[triple.relation, incoming, merges.name(triple.head if incoming else triple.tail)].append(fact)
    sizes = Counter(link[:2] for link in stating)
    wanted = (request.group.relation, request.group.incoming) if request.HasField("group") else None
    links = sorted((link for link in stating if wanted in (None, link[:2])), key=lambda link: (sizes[link[:2]], link))
    answer = pb.ListNeighboursResponse(merged_names=merged, total=len(links))
    answer.entity.name = name
    answer.entity.types.extend(sorted({kind for kinds in store.types(names).values() for kind in kinds}))
    for relation, incoming in sorted(sizes, key=lambda group: (sizes[group], group)):
        answer.groups.add(relation=relation, incoming=incoming, count=sizes[relation, incoming])
    for link in page_of(links, request):
        best = max(stating[link], key=lambda fact: (fact.status == ACCEPTED, fact.confidence, fact.source))
        answer.neighbours.add(name=link[2], incoming=link[1], fact=best, fact_count=len(stating[link]))
    return answer


def surroundings(store: Store, name: str) -> Iterator[Link]:
    """A link model may never have seen the entity, and then has only these to go by."""
    merges = Merges.stored(store)
    near = _links_of(store, merges, {name})
    further = _links_of(store, merges, {end for head, _, tail in near for end in (head, tail)})
    room = _MOST_BYTES_AROUND
    for link in list(dict.fromkeys([*near, *further]))[:MOST_AROUND]:
        if (room := room - len("".join(link).encode())) >= 0:
            yield link


def _links_of(store: Store, merges: Merges, entities: Collection[str]) -> list[Link]:
    names, most = merges.names(entities), MOST_AROUND // 2
    patterns = Pattern(heads=names, status=ACCEPTED, most=most), Pattern(tails=names, status=ACCEPTED, most=most)
    links = (link_of(fact.triple) for pattern in patterns for fact in store.facts(pattern))
    return sorted({merges.link(link) for link in links if link[1] != SAME_AS})
