"""Keep track of the places, the tray and the robot's open request."""

from collections import Counter
from collections.abc import Iterable, Iterator

from kitter.progress.lots import add_lots, forget_lots, lots_in
from kitter.v1.events_pb2 import PURPOSE_RETURN, Bench, SlotContents
from kitter.v1.moves_pb2 import OUTCOME_DELIVERED, MoveEnded
from kitter.v1.observations_pb2 import Observed

SILENCE_IS_NEWS_AFTER_S = 10.0
"""Perception reports changes only. If it stays silent this long after a delivery, its last report still holds."""


def observe(bench: Bench, observed: Observed) -> None:
    bench.frame_time_s = observed.frame_time_s
    for name, view in observed.places.items():
        if view.visible:
            if name in bench.bin_lots and last_seen_in(bench, [name]) and not any(view.counts.values()):
                forget_lots(bench, name)
            bench.places[name].CopyFrom(view)
        elif name in bench.places:
            bench.places[name].visible = False


def end_request(bench: Bench, ended: MoveEnded) -> None:
    request = bench.request
    if ended.outcome == OUTCOME_DELIVERED and request.purpose == PURPOSE_RETURN:
        bench.tray.pop(request.source, None)
        add_lots(bench, request.target, request.lots)
        # A frame from before the pick must not put the part back in the slot.
        bench.places[request.source].counts.clear()
    elif ended.outcome == OUTCOME_DELIVERED:
        delivered = SlotContents(part=request.part, unseen_since_s=ended.released_at_s, lots=request.lots)
        bench.tray[request.target].CopyFrom(delivered)
    bench.ClearField("request_id")
    bench.ClearField("request")


def reconcile_tray(bench: Bench, slots: Iterable[str], now_s: float) -> Iterator[tuple[str, int, list[str]]]:
    """Bring `bench.tray` in line with what is seen. Yields each part, with its lots, taken (+1) or put there (-1)."""
    for slot in slots:
        if slot not in bench.places or not bench.places[slot].visible:
            continue
        if slot in (bench.request.source, bench.request.target):
            continue  # The change may be the robot's own doing; its outcome will say.
        believed = bench.tray.get(slot)
        seen_at_s = max(bench.frame_time_s, now_s - SILENCE_IS_NEWS_AFTER_S)
        if believed and believed.unseen_since_s and seen_at_s <= believed.unseen_since_s:
            continue
        seen = sorted(part for part, count in bench.places[slot].counts.items() if count)
        if believed and believed.part in seen:
            believed.unseen_since_s = 0
            continue
        if believed:
            yield believed.part, 1, lots_in(bench, slot)
            del bench.tray[slot]
        if seen:
            yield seen[0], -1, []
            bench.tray[slot].part = seen[0]


def last_seen_in(bench: Bench, places: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for place in places:
        if place in bench.places:
            counts.update(dict(bench.places[place].counts))
    return +counts


def all_visible(bench: Bench, places: Iterable[str]) -> bool:
    return all(place in bench.places and bench.places[place].visible for place in places)
