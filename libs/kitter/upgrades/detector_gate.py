"""Compare two detectors on the frames that a cell has stored.

The truth is the counts that several frames agreed on, unless the operator then undid a step that cited the frame.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from kitter.cell.file import Cell
from kitter.errors import BadInput
from kitter.home import Home
from kitter.recordings.kept import frame_file
from kitter.upgrades.comparison import Comparison, Site
from kitter.v1.archive_pb2 import Tally
from kitter.v1.events_pb2 import Event
from kitter.v1.observations_pb2 import Observed
from kitter.vision.detection.card import card_in
from kitter.vision.recount import Recount

LEAST_FRAMES, ENOUGH_FRAMES = 3, 30
"""For each part."""


def check_fits(old: Path | None, new: Path, site: Site) -> None:
    """A bin's part that neither knows is no fault, so that new parts can be taught one at a time."""
    cell = site.cell()
    unknown = _parts_of(cell) - Recount(new, cell, site.home.views).parts
    if lacking := sorted(unknown if unknown == _parts_of(cell) else unknown & _known_to(old)):
        raise BadInput(f"this detector was not taught {', '.join(lacking)}, which the cell has in its bins")


def compare(old: Path | None, new: Path, site: Site, events: Sequence[Event]) -> Comparison:
    assert old is not None
    cell, home = site.cell(), site.home
    chosen, frames_with = _choose(events, cell, home)
    (old_found, old_extra), (new_found, new_extra) = (
        _recount(folder, chosen, cell, home, _known_to(old)) for folder in (old, new)
    )
    scarce = sorted(part for part in _parts_of(cell) if frames_with[part] < LEAST_FRAMES)
    lost = sorted(part for part in old_found if 2 * new_found[part] < old_found[part])
    return Comparison(
        questions=sum(sum(view.counts.values()) for observed in chosen for view in observed.places.values()),
        old=Tally(right=old_found.total(), wrong=old_extra),
        new=Tally(right=new_found.total(), wrong=new_extra),
        subject=f"parts in {len(chosen)} stored frames",
        lacking=f"fewer than {LEAST_FRAMES} stored frames show {', '.join(scarce)}" if scarce else "",
        loss=f"it mostly misses {', '.join(lost)}" if lost else "",
    )


def _known_to(folder: Path | None) -> set[str]:
    return {look.part for look in card_in(folder).looks} if folder else set()


def _parts_of(cell: Cell) -> set[str]:
    return {place.part for place in cell.places.values() if place.part}


def _choose(events: Sequence[Event], cell: Cell, home: Home) -> tuple[list[Observed], Counter[str]]:
    """The newest frames that show each part, each with only its own camera's places."""
    overruled = {frame for event in events for step in event.unit_finished.undone for frame in step.frame_sha256}
    chosen: list[Observed] = []
    frames_with: Counter[str] = Counter()
    for observed in (event.observed for event in reversed(events) if event.observed.frame_sha256):
        frame = observed.frame_sha256[0]
        places = {
            name: view
            for name, view in observed.places.items()
            if view.visible and name in cell.places and cell.places[name].camera == observed.camera
        }
        parts = {part for view in places.values() for part in view.counts}
        is_wanted = any(frames_with[part] < ENOUGH_FRAMES for part in parts)
        if is_wanted and frame not in overruled and frame_file(home, frame).exists():
            frames_with.update(parts)
            chosen.append(Observed(places=places, camera=observed.camera, frame_sha256=[frame]))
    return chosen, frames_with


def _recount(
    folder: Path, chosen: Sequence[Observed], cell: Cell, home: Home, counted: set[str]
) -> tuple[Counter[str], int]:
    """How many of each part it finds, and how many parts it reports that are not there.

    The log has only the `counted` parts, so any other is believed where it lies in its own bin.
    """
    detector, extra = Recount(folder, cell, home.views), 0
    found: Counter[str] = Counter()
    for observed in chosen:
        counts = detector.counts(observed.camera, frame_file(home, observed.frame_sha256[0]).read_bytes())
        for name in counts.keys() & observed.places.keys():
            seen, truth = Counter(counts[name]), Counter(observed.places[name].counts)
            found += seen & truth
            believed = {cell.places[name].part} - counted
            extra += sum(count for part, count in (seen - truth).items() if part not in believed)
    return found, extra
