"""Hold the review queue's order in memory, so that a long queue is as quick to work through as a short one."""

import time
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from kitter.knowledge import drafts
from kitter.knowledge.facts import PROPOSED, SAME_AS, Link, link_of
from kitter.knowledge.lists.paging import TURN_S, holds_words, page_of, words_of
from kitter.knowledge.merges import Merges
from kitter.knowledge.releases import RECIPE
from kitter.knowledge.review import item_of, waiting
from kitter.knowledge.store import Batch, Pattern, Store
from kitter.knowledge.units import history
from kitter.recipes.facts import PICKS, WORKS_ON, step_entity
from kitter.v1.graph_pb2 import GetQueuePageRequest, GetQueuePageResponse, ReviewCase
from kitter.v1.recipe_pb2 import Recipe

_MOST_STALE = 5_000
"""After more changes than this, the whole queue is read again."""
_READ_AT_ONCE = 5_000
_MOST_FRAMES = 4
_MOST_TAILS = 100
_UNIT_SOURCE = "unit:"


class _Entry(NamedTuple):
    confidence: float
    link: Link
    basis: int
    words: str


class Backlog:
    """Nothing is read until the first page is asked for. A long queue is then read over several calls."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._merges: Merges | None = None
        self._entries: dict[Link, _Entry] = {}
        self._order: list[_Entry] = []
        self._unread: list[Link] = []
        self._stale: set[Link] = set()
        store.watchers.append(self._note)

    def page(self, request: GetQueuePageRequest) -> GetQueuePageResponse:
        merges = self._read_on()
        if self._unread:
            return GetQueuePageResponse(total=len(self._entries), partial=True)
        self._refresh(merges)
        found = self._order
        if request.HasField("basis"):
            found = [entry for entry in found if entry.basis == request.basis]
        if words := words_of(request.text):
            found = [entry for entry in found if holds_words(entry.words, words)]
        links = [entry.link for entry in page_of(found, request)]
        proposals = waiting(self._store, merges, links)
        cases = [ReviewCase(item=item_of(proposals[link])) for link in links if link in proposals]
        _add_steps(self._store, cases)
        return GetQueuePageResponse(cases=cases, total=len(found))

    def _note(self, batch: Batch) -> None:
        if (merges := self._merges) is None:
            return
        if len(batch.facts) + len(batch.removed_facts) + len(self._stale) > _MOST_STALE:
            self._merges = None
            return
        removed = {merges.link(key[:3]) for key in batch.removed_facts}  # Any of them may have vouched for a proposal.
        added = {merges.link(link_of(fact.triple)) for fact in batch.facts}
        proposed = {merges.link(link_of(fact.triple)) for fact in batch.facts if fact.status == PROPOSED}
        self._stale |= removed | proposed | (added & self._entries.keys())
        if any(relation == SAME_AS for _, relation, _ in removed | added):
            self._merges = None

    def _read_on(self) -> Merges:
        until_s = time.monotonic() + TURN_S
        if self._merges is None:
            self._unread = sorted(link_of(fact.triple) for fact in self._store.facts(Pattern(status=PROPOSED)))
            self._merges, self._entries, self._order, self._stale = Merges.stored(self._store), {}, [], set()
        while self._unread:
            self._entries |= {entry.link: entry for entry in self._read(self._merges, self._unread[-_READ_AT_ONCE:])}
            del self._unread[-_READ_AT_ONCE:]
            if not self._unread:
                self._order = sorted(self._entries.values())
            elif time.monotonic() >= until_s:
                break
        return self._merges

    def _refresh(self, merges: Merges) -> None:
        fresh = list(self._read(merges, self._stale)) if self._stale else []
        for link in self._stale & self._entries.keys():
            del self._order[bisect_left(self._order, self._entries.pop(link))]
        for entry in fresh:
            self._entries[entry.link] = entry
            insort(self._order, entry)
        self._stale.clear()

    def _read(self, merges: Merges, links: Iterable[Link]) -> Iterator[_Entry]:
        for link, (best, *_) in waiting(self._store, merges, links).items():
            yield _Entry(best.confidence, link, best.basis, " ".join(link).lower())


def _add_steps(store: Store, cases: list[ReviewCase]) -> None:
    products = {*store.groups(RECIPE), *store.groups(drafts.DRAFT)}
    current, records = cache(partial(drafts.current, store)), cache(partial(history, store))
    for case in cases:
        head, relation, _ = link_of(case.item.proposals[0].triple)
        for product in (head[:index] for index, sign in enumerate(head) if sign == "/" and head[:index] in products):
            recipe: Recipe = current(product).recipe
            for step in (step for step in recipe.steps if step_entity(product, step.id) == head):
                case.product, case.step_text, case.picture_sha256 = product, step.text, step.picture_sha256
                if relation in (PICKS, WORKS_ON):
                    case.other_tails.extend(part.id for part in recipe.parts[:_MOST_TAILS])
                sources = (fact.source for fact in case.item.proposals if fact.source.startswith(_UNIT_SOURCE))
                units = (unit for source in sources for unit in records(source.removeprefix(_UNIT_SOURCE)))
                shown = (done for unit in units for done in unit.steps if done.step == step.id)
                case.frame_sha256.extend([frame for done in shown for frame in done.frame_sha256][:_MOST_FRAMES])
