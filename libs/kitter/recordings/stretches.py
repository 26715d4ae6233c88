"""Replay a long recording on every core. A unit's start holds all that came before, so stretches are independent."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise

from kitter.progress import KEPT_RULES, State
from kitter.recipes.model import Recipe
from kitter.recordings.file import PackedEvents
from kitter.recordings.replay import Ranker, Replay, replay

STRETCH_EVENTS = 3_000

Show = Callable[[int], None]


@contextmanager
def replaying(packed: PackedEvents, rank: Ranker | None, recipe: Recipe | None) -> Iterator[Callable[[Show], Replay]]:
    """The caller is free until it asks for the result, with a function that hears how many events are done."""
    stretches, run = _stretches(packed), partial(_replay_stretch, rank=rank, recipe=recipe)
    if rank or len(stretches) == 1:  # A link model cannot be handed to another process.
        yield partial(_joined, map(run, enumerate(stretches)))
        return
    gc.freeze()  # Or each process would copy all that it inherits, just to look for garbage in it.
    cores = min(len(os.sched_getaffinity(0)), len(stretches))
    with multiprocessing.get_context("fork").Pool(cores, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield partial(_joined, pool.imap(run, enumerate(stretches)))


def last_state(packed: PackedEvents, rank: Ranker | None, recipe: Recipe | None) -> State:
    replay(_stretches(packed)[-1].events(), rank, recipe, state := State())
    return state


def _stretches(packed: PackedEvents) -> list[PackedEvents]:
    """Each ends with the unit's start with which the next begins, since only it can tell if that start was due."""
    cuts = [0]
    for index, kind in enumerate(packed.kinds):
        if kind == "unit_started" and index - cuts[-1] >= STRETCH_EVENTS:
            cuts.append(index)
    return [packed.cut(start, end + 1) for start, end in pairwise([*cuts, len(packed.payloads)])]


def _replay_stretch(numbered: tuple[int, PackedEvents], rank: Ranker | None, recipe: Recipe | None) -> Replay:
    number, stretch = numbered
    result = replay(stretch.events(), rank, recipe)
    if number:  # The stretch before has counted its first event.
        result.events -= 1
        result.decisions -= 1
        result.earlier_rules -= stretch.event(0).unit_started.rules not in KEPT_RULES
    return result


def _joined(results: Iterable[Replay], show: Show) -> Replay:
    whole = Replay()
    for result in results:
        whole.events += result.events
        whole.decisions += result.decisions
        whole.earlier_rules += result.earlier_rules
        whole.differences += result.differences
        show(whole.events)
    return whole
