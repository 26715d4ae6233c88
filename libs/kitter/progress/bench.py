"""Keep track of the places, the tray, the lots and the robot's open request."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from kitter.v1 import events_pb2 as events
from kitter.v1.glances_pb2 import PlaceEntries, PlaceEntry
from kitter.v1.moves_pb2 import OUTCOME_DELIVERED, MoveEnded
from kitter.v1.observations_pb2 import Observed, PlaceView, Unseen

SILENCE_IS_NEWS_AFTER_S = 10.0
"""Perception reports changes only. If it stays silent this long after a delivery, its last report still holds."""
UNKNOWN_LOT = ""


class Contents(NamedTuple):
    """What a slot is believed to hold."""

    part: str
    lots: tuple[str, ...] = ()
    unseen_since_s: float = 0.0
    """When the robot let go of it, until a later frame has shown the slot."""


_UNSEEN_SINCE = attrgetter("unseen_since_s")


@dataclass
class Bench:
    """The message of the same name in plain Python, which is many times quicker to read."""

    counts: dict[str, Mapping[str, int]] = field(default_factory=dict)
    """Of each place that has ever been visible, as it last was."""
    unseen: dict[str, Unseen.ValueType] = field(default_factory=dict)
    frame_time_s: float = 0.0
    tray: dict[str, Contents] = field(default_factory=dict)
    epoch: str = ""
    request_id: str = ""
    request: events.PartRequested = field(default_factory=events.PartRequested)
    bin_lots: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Where two lots may have mixed, both are kept, so that a recall misses nothing."""
    _reported: frozenset[bytes] = field(default=frozenset(), compare=False, repr=False)
    """The last report's entries. Each report has every place, and few of them are news."""

    @classmethod
    def from_message(cls, message: events.Bench) -> "Bench":
        hidden = {name: view.unseen for name, view in message.places.items() if not view.visible}
        return cls(
            counts={name: _counts_in(view) for name, view in message.places.items()},
            unseen=hidden | dict(message.unseen),
            frame_time_s=message.frame_time_s,
            tray={slot: Contents(c.part, tuple(c.lots), c.unseen_since_s) for slot, c in message.tray.items()},
            epoch=message.epoch,
            request_id=message.request_id,
            request=message.request,
            bin_lots={name: tuple(each.lots) for name, each in message.bin_lots.items()},
        )

    def to_message(self) -> events.Bench:
        return events.Bench(
            places={name: PlaceView(visible=name not in self.unseen, counts=c) for name, c in self.counts.items()},
            unseen=self.unseen,
            frame_time_s=self.frame_time_s,
            tray={slot: events.SlotContents(**contents._asdict()) for slot, contents in self.tray.items()},
            epoch=self.epoch,
            request_id=self.request_id,
            request=self.request if self.request_id else None,
            bin_lots={name: events.BinLots(lots=lots) for name, lots in self.bin_lots.items()},
        )

    def observe(self, observed: Observed) -> set[str]:
        """Returns the places whose report has changed."""
        entries = frozenset(PlaceEntries.FromString(observed.SerializeToString()).places[:])
        news, changed = entries - self._reported, set()
        self.frame_time_s, self._reported = observed.frame_time_s, entries
        for name, unseen, counts in map(_read_entry, news):
            if counts is None:
                if self.unseen.get(name) != unseen:
                    changed.add(name)
                self.unseen[name] = unseen
                continue
            before, self.counts[name] = self.counts.get(name), counts
            if self.unseen.pop(name, None) is not None or before != counts:
                changed.add(name)
            if before and not counts and name in self.bin_lots:
                self.bin_lots[name] = ()
        return changed

    def end_request(self, ended: MoveEnded) -> None:
        request = self.request
        if ended.outcome == OUTCOME_DELIVERED and request.purpose == events.PURPOSE_RETURN:
            self.tray.pop(request.source, None)
            self.add_lots(request.target, request.lots)
            # A frame from before the pick must not put the part back in the slot.
            self.counts[request.source], self._reported = {}, frozenset()
        elif ended.outcome == OUTCOME_DELIVERED:
            self.tray[request.target] = Contents(request.part, tuple(request.lots), ended.released_at_s)
        self.request_id, self.request = "", events.PartRequested()

    def reconcile_tray(self, slots: Iterable[str], now_s: float) -> Iterator[tuple[str, Contents, int]]:
        """Bring `tray` in line with what is seen. Yields each slot whose contents were taken (+1) or put there (-1)."""
        for slot in slots:
            believed, seen = self.tray.get(slot), self.counts.get(slot)
            if seen is None or not (believed or seen) or slot in self.unseen:
                continue
            if believed and not believed.unseen_since_s and believed.part in seen:
                continue
            if slot in (self.request.source, self.request.target):
                continue  # The change may be the robot's own doing; its outcome will say.
            if believed and believed.unseen_since_s:
                if max(self.frame_time_s, now_s - SILENCE_IS_NEWS_AFTER_S) <= believed.unseen_since_s:
                    continue
                if believed.part in seen:
                    self.tray[slot] = believed._replace(unseen_since_s=0.0)
                    continue
            if believed:
                yield slot, self.tray.pop(slot), 1
            if seen:
                self.tray[slot] = Contents(min(seen))
                yield slot, self.tray[slot], -1

    @property
    def awaits_a_frame(self) -> bool:
        return any(map(_UNSEEN_SINCE, self.tray.values()))

    def last_seen_in(self, places: Iterable[str]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for place in places:
            counts.update(self.counts.get(place))
        return counts

    def all_visible(self, places: Iterable[str]) -> bool:
        return all(place in self.counts and place not in self.unseen for place in places)

    def lots_in(self, place: str) -> tuple[str, ...]:
        """What a part taken from this bin or slot may be from."""
        return (self.tray[place].lots if place in self.tray else self.bin_lots.get(place)) or (UNKNOWN_LOT,)

    def add_lots(self, bin_name: str, lots: Iterable[str]) -> None:
        self.bin_lots[bin_name] = tuple(sorted({*self.bin_lots.get(bin_name, [UNKNOWN_LOT]), *lots}))

    def refill(self, refilled: events.Refilled) -> None:
        if refilled.only:
            self.bin_lots[refilled.bin] = ()
        self.add_lots(refilled.bin, [refilled.lot])


@lru_cache(maxsize=4096)
def _read_entry(entry: bytes) -> tuple[str, Unseen.ValueType, Mapping[str, int] | None]:
    """A place that is not visible has no counts."""
    place = PlaceEntry.FromString(entry)
    return place.name, place.view.unseen, _counts_in(place.view) if place.view.visible else None


def _counts_in(view: PlaceView) -> dict[str, int]:
    counts = view.counts
    return {part: count for part in counts if (count := counts[part])}
