"""A merge is an accepted `same_as` fact. It rewrites nothing and is applied on reading, so it can be undone."""

from collections.abc import Iterable

from kitter.knowledge.facts import ACCEPTED, SAME_AS, Link, link_of
from kitter.knowledge.store import Pattern, Store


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
