"""Work out what new facts change, so that stating them twice changes nothing and a verdict outlasts its source."""

from collections.abc import Collection, Iterable, Sequence

from kitter.knowledge.facts import PROPOSED, SAME_AS, Key, Link, altered, key_of, link_of
from kitter.knowledge.merges import Merges
from kitter.knowledge.store import Batch, Pattern, Store
from kitter.v1.graph_pb2 import Fact


def changes(store: Store, facts: Sequence[Fact], replaced_sources: Collection[str] = ()) -> Batch:
    """The batch that stores `facts` and drops the other unreviewed facts of `replaced_sources`."""
    new: dict[Key, Fact] = {}
    for fact in _with_verdicts(store, facts):
        new.setdefault(key_of(fact), fact)
    patterns = [Pattern(source=source) for source in replaced_sources]
    heads: dict[str, set[str]] = {}
    for head, _, _, source, _ in new:
        heads.setdefault(source, set()).add(head)
    patterns += [
        Pattern(heads=names, source=source) for source, names in heads.items() if source not in replaced_sources
    ]
    batch = Batch()
    for stored in (fact for pattern in patterns for fact in store.facts(pattern)):
        key = key_of(stored)
        if stored.reviewer or stored == new.get(key) or (key in new and _is_step_back(stored, new[key])):
            new.pop(key, None)
        elif key in new or stored.source in replaced_sources:
            batch.removed_facts.append(key)
    batch.facts += new.values()
    return batch


def stated_alike(store: Store, merges: Merges, links: Iterable[Link]) -> dict[Link, list[Fact]]:
    """The stored facts for each of `links`, under whichever merged name. Look them up by `merges.link`."""
    alike: dict[Link, list[Fact]] = {merges.link(link): [] for link in links}
    heads = {head for head, _, _ in alike} | {tail for _, relation, tail in alike if relation == SAME_AS}
    for fact in store.facts(Pattern(heads=merges.names(heads))):
        if (link := merges.link(link_of(fact.triple))) in alike:
            alike[link].append(fact)
    return alike


def _is_step_back(stored: Fact, fact: Fact) -> bool:
    return fact.status == PROPOSED and stored.status != PROPOSED


def _with_verdicts(store: Store, facts: Sequence[Fact]) -> Sequence[Fact]:
    """A proposal of what has been reviewed is kept as evidence, and is not asked about again."""
    links = [link_of(fact.triple) for fact in facts if fact.status == PROPOSED]
    if not links:
        return facts
    merges = Merges.stored(store)
    alike = stated_alike(store, merges, links)

    def judged(fact: Fact) -> Fact:
        reviewed = [each for each in alike[merges.link(link_of(fact.triple))] if each.reviewer]
        if not reviewed:
            return fact
        last = max(reviewed, key=lambda each: each.reviewed_at)
        return altered(fact, status=last.status, reviewer=last.reviewer, reviewed_at=last.reviewed_at, count=last.count)

    return [judged(fact) if fact.status == PROPOSED else fact for fact in facts]
