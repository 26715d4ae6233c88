"""Trace each incident of a recording back through the events that led to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC

from kitter.progress.phrases import describe, reason_links
from kitter.recordings.file import PackedEvents
from kitter.recordings.incidents import frames_of, is_incident
from kitter.v1.events_pb2 import Event
from kitter.v1.moves_pb2 import Fault


@dataclass(frozen=True)
class Incident:
    position: int
    time: str
    serial: str
    what: str
    causes: list[str]
    """Earlier events, each after its position, the nearest first."""
    frames: list[str]
    """The SHA-256 of the frames behind them."""


class _Past:
    """The events that a later incident may lead back to."""

    def __init__(self) -> None:
        self.serial = ""
        self.request: Event | None = None
        self.count_change: Event | None = None
        self.completions: dict[str, Event] = {}
        self.deliveries: dict[str, Event] = {}

    def note(self, event: Event, kind: str | None) -> None:
        match kind:
            case "unit_started" | "unit_finished":
                self.serial, self.completions = event.unit_started.serial, {}
            case "step_completed":
                self.completions[event.step_completed.step] = event
            case "part_requested":
                self.request = self.deliveries[event.part_requested.target] = event
            case "move_ended" if self.request and self.request.id == event.move_ended.request_id:
                self.request = None

    def behind(self, incident: Event) -> list[Event]:
        acted = incident.operator_acted
        causes = [self.request, self.count_change]
        if acted.undo:
            causes = [self.completions.get(acted.undo)]
        elif acted.reject:
            causes = [self.deliveries.get(acted.reject)]
        return sorted(filter(None, causes), key=lambda event: -event.position)


def incidents_of(packed: PackedEvents) -> Iterator[Incident]:
    """Most events are observations, so those are read only backwards from an incident."""
    past, observations = _Past(), []
    for index, kind in enumerate(packed.kinds):
        if kind == "observed":
            observations.append(index)
            continue
        if is_incident(event := packed.event(index)):
            changes = (each for each in map(packed.event, reversed(observations)) if each.observed.frame_sha256)
            past.count_change, observations = next(changes, past.count_change), []
            causes = past.behind(event)
            yield Incident(
                position=event.position,
                time=event.wall_time.ToDatetime(UTC).isoformat(timespec="seconds"),
                serial=past.serial,
                what=_in_words(event),
                causes=[f"{cause.position}: {_in_words(cause)}" for cause in causes],
                frames=list(dict.fromkeys(frame for each in (event, *causes) for frame in frames_of(each))),
            )
        past.note(event, kind)


def _in_words(event: Event) -> str:
    if event.HasField("observed"):
        views = sorted(event.observed.places.items())
        counts = (f"{count} {part} in {name}" for name, view in views for part, count in sorted(view.counts.items()))
        return f"Seen: {', '.join(counts) or 'nothing'}"
    if event.operator_acted.scrap:
        return f"Scrapped: {event.operator_acted.scrap}"
    words = (describe(event) or "").partition("\n")[0]
    if fault := event.move_ended.fault or event.robot_held.fault:
        return f"{words} [{Fault.Name(fault)}]" if fault in Fault.values() else words
    if event.part_requested.HasField("reason"):
        return f"{words} ({'; '.join(reason_links(event.part_requested.reason))})"
    return words
