"""A merge is an accepted `same_as` fact. It rewrites nothing and is applied on reading, so it can be undone."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from kitter.alignment import differ
from kitter.knowledge.facts import ACCEPTED, SAME_AS, Link, link_of
from kitter.knowledge.ontology import Ontology
from kitter.knowledge.store import Pattern, Store
from kitter.recipes.facts import HAS_NAME, HAS_NUMBER, bare_name
from kitter.v1.graph_pb2 import Fact


class Merges:
    """Groups of names for one thing, each known by the name that the others were merged into."""

    def __init__(self, links: Iterable[Link]) -> None:
        self._groups: dict[str, list[str]] = {}
        for duplicate, _, kept in sorted(links):
            self.join(duplicate, kept)

    @staticmethod
    def stored(store: Store) -> "Merges":
        return Merges(link_of(fact.triple) for fact in store.facts(Pattern(relation=SAME_AS, status=ACCEPTED)))

    def join(self, duplicate: str, kept: str) -> None:
        if self.name(duplicate) != self.name(kept):
            group = [*self.names([kept]), *self.names([duplicate])]
            self._groups.update(dict.fromkeys(group, group))

    def name(self, name: str) -> str:
        return self._groups[name][0] if name in self._groups else name

    def names(self, names: Iterable[str]) -> list[str]:
        """These names, and all that are merged with them."""
        return list(dict.fromkeys(each for name in names for each in self._groups.get(name, (name,))))

    def link(self, link: Link) -> Link:
        """A merge itself keeps its names, and holds in both directions."""
        head, relation, tail = link
        if relation == SAME_AS:
            return min(head, tail), relation, max(head, tail)
        return self.name(head), relation, self.name(tail)


class Marks:
    """What tells things apart: the id `nut` has no size, but its name `Nut M10` has."""

    def __init__(self, facts: Iterable[Fact], ontology: Ontology) -> None:
        self._names: dict[str, set[str]] = defaultdict(set)
        self._numbers: dict[str, set[str]] = defaultdict(set)
        for head, relation, tail in (link_of(fact.triple) for fact in facts):
            if ontology.relation(relation) is ontology.relations[HAS_NAME]:
                self._names[head].add(bare_name(HAS_NAME, tail))
            elif ontology.relation(relation) is ontology.relations[HAS_NUMBER]:
                self._numbers[head].add(bare_name(HAS_NUMBER, tail).casefold())

    def clash(self, one: str, other: str) -> str | None:
        """Why the two cannot be one thing, if they cannot."""
        ones, others = self._numbers[one], self._numbers[other]
        if ones and others and ones.isdisjoint(others):
            return f"{one!r} and {other!r} have different part numbers"
        for names in product([one, *sorted(self._names[one])], [other, *sorted(self._names[other])]):
            if differ(*names):
                return f"{names[0]!r} and {names[1]!r} differ in a size, a thread, a number or a side"
        return None
