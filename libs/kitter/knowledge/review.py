"""The one queue in which extracted, aligned and predicted facts wait, and a person's decisions on them."""

from collections.abc import Iterable, Sequence

from kitter.errors import BadInput, NotFound, Refused
from kitter.knowledge.additions import stated_alike
from kitter.knowledge.admission import admit, respell
from kitter.knowledge.facts import (
    ACCEPTED,
    PROPOSED,
    RECIPE_SOURCE,
    REJECTED,
    SAME_AS,
    Key,
    Link,
    altered,
    id_of,
    key_of,
    link_of,
    statement,
    status_word,
)
from kitter.knowledge.merges import Merges
from kitter.knowledge.ontology import Ontology
from kitter.knowledge.store import Batch, Pattern, Store
from kitter.v1.graph_pb2 import BASIS_ALIGNED, Decision, Fact, QueueItem

MOST_PROPOSALS_SHOWN = 5


def queue(store: Store) -> list[QueueItem]:
    """The least confident first."""
    proposed = (link_of(fact.triple) for fact in store.facts(Pattern(status=PROPOSED)))
    found = waiting(store, Merges.stored(store), proposed).values()
    return [item_of(facts) for facts in sorted(found, key=lambda facts: (facts[0].confidence, key_of(facts[0])))]


def waiting(store: Store, merges: Merges, links: Iterable[Link]) -> dict[Link, list[Fact]]:
    """The proposals of each link that awaits review, the best first. What anything vouches for awaits none."""
    found = {}
    for (head, relation, tail), facts in stated_alike(store, merges, links).items():
        is_merged = relation == SAME_AS and merges.name(head) == merges.name(tail)
        if facts and not is_merged and all(fact.status == PROPOSED for fact in facts):
            if len(facts) > 1:
                facts.sort(key=lambda fact: (-fact.confidence, key_of(fact)))
            found[head, relation, tail] = facts
    return found


def item_of(proposals: Sequence[Fact]) -> QueueItem:
    name = id_of(link_of(proposals[0].triple))
    return QueueItem(id=name, proposals=proposals[:MOST_PROPOSALS_SHOWN], proposal_count=len(proposals))


def require_waiting(store: Store, decisions: Sequence[Decision]) -> None:
    stated = stated_alike(store, Merges.stored(store), (link_of(each.triple) for each in decisions))
    for fact in (fact for facts in stated.values() for fact in facts if fact.reviewer):
        raise Refused(f"{fact.reviewer} has {status_word(fact.status)} {' '.join(link_of(fact.triple))!r} meanwhile")


def decide(store: Store, ontology: Ontology, decisions: Sequence[Decision], reviewer: str, now: str) -> Batch:
    """A verdict is on the triple, so it goes to every fact that states it. A released recipe's facts are frozen."""
    if not reviewer.strip():
        raise BadInput("a review needs the name of who decided")
    merges = Merges.stored(store)
    corrections = [statement(link_of(decision.correction), source=f"person:{reviewer}") for decision in decisions]
    respell(ontology, corrections)
    links = [link_of(each.triple) for each in decisions] + [link_of(each.triple) for each in corrections]
    alike = {
        link: [fact for fact in facts if not fact.source.startswith(RECIPE_SOURCE)]
        for link, facts in stated_alike(store, merges, links).items()
    }
    decided: dict[Key, Fact] = {}

    def settle(facts: Sequence[Fact], status: int, count: int) -> None:
        signature = (
            {"reviewer": "", "reviewed_at": ""} if status == PROPOSED else {"reviewer": reviewer, "reviewed_at": now}
        )
        decided.update({key_of(f): altered(f, status=status, count=count or f.count, **signature) for f in facts})

    for decision, correction in zip(decisions, corrections, strict=True):
        link, right = link_of(decision.triple), link_of(correction.triple)
        if decision.status not in (ACCEPTED, REJECTED, PROPOSED) or (any(right) and decision.status != REJECTED):
            raise BadInput(f"{' '.join(link)!r}: a decision accepts, rejects or reopens, and a correction rejects")
        if not (facts := alike[merges.link(link)]):
            raise NotFound(f"{' '.join(link)!r} is not there to review; what a recipe states changes with a release")
        settle(facts, decision.status, 0 if any(right) else decision.count)
        if any(right):
            evidence = [_corrected(fact, right, correction.source) for fact in facts]
            settle([*alike[merges.link(right)], *evidence], ACCEPTED, decision.count)
    admit(store, ontology, [fact for fact in decided.values() if fact.status == ACCEPTED])
    stored = {key_of(fact) for facts in alike.values() for fact in facts}
    return Batch(removed_facts=sorted(stored & decided.keys()), facts=list(decided.values()))


def _corrected(wrong: Fact, right: Link, source: str) -> Fact:
    """The person's own fact, which cites the same sentence and keeps what is known of an end that stays."""
    fact = statement(right, source=source, place=wrong.place, sentence=wrong.sentence)
    triple = wrong.triple
    ends = {triple.head: (wrong.head_type, wrong.head_words), triple.tail: (wrong.tail_type, wrong.tail_words)}
    same_role = triple.relation == right[1]
    fact.head_type, fact.head_words = ends.get(right[0], (wrong.head_type * same_role, ""))
    fact.tail_type, fact.tail_words = ends.get(right[2], (wrong.tail_type * same_role, ""))
    if same_role and wrong.basis == BASIS_ALIGNED:  # The words and their number were read right, and matched wrong.
        fact.tail_words, fact.count = wrong.tail_words, wrong.count
    return fact
