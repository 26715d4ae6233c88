"""Put together what `kitter replay` finds, for people and as JSON."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from google.protobuf.json_format import MessageToDict

from kitter.errors import BadInput, needing_extra
from kitter.files.text import replacing
from kitter.progress import State, decide
from kitter.progress.names import IDS
from kitter.progress.phrases import describe, describe_request, describe_withheld, explain_hunch, reason_links
from kitter.progress.view import progress_of
from kitter.recipes.file import read_recipe
from kitter.recordings.causes import Incident, incidents_of
from kitter.recordings.file import read_frames, read_packed
from kitter.recordings.replay import Replay
from kitter.recordings.stretches import Show, last_state, replaying
from kitter.upgrades.folders import model_folder
from kitter.v1.state_pb2 import StepStatus
from kitter_cli.output import progress_bar

if TYPE_CHECKING:
    from kitter.recordings.recounting import OtherCount

_QUICK_EVENTS = 20_000


@dataclass(frozen=True)
class Replayed:
    recording: Path
    result: Replay
    incidents: list[Incident]
    other_counts: "list[OtherCount]"
    stopped: State | None

    @classmethod
    def of(cls, recording: Path, model: Path | None, recipe: Path | None, at: int | None) -> Self:
        packed, rank, other_counts = read_packed(recording), None, []
        packed = packed if at is None else packed.until(at)
        if model and model_folder(model).kind == "detector":
            with needing_extra("perception"):
                from kitter.recordings.recounting import recount

            other_counts = list(recount(recording, packed.events(), model))
        elif model:
            with needing_extra("inference"):
                from kitter.links.predictor import Predictor

            rank = Predictor.load(model).answer
        other = read_recipe(recipe) if recipe else None
        if other and all(event.unit_started.recipe.product != other.product for event in packed.events()):
            raise BadInput(f"{recording} has no unit of the product {other.product!r}")
        with replaying(packed, rank, other) as finish, _progress(len(packed.payloads)) as show:
            incidents = list(incidents_of(packed))
            result = finish(show)
        return cls(recording, result, incidents, other_counts, None if at is None else last_state(packed, rank, other))

    def save_frames(self, folder: Path) -> None:
        wanted = {frame for incident in self.incidents for frame in incident.frames if frame.isalnum()}
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"{folder}: {error.strerror}") from error
        for frame, jpeg in read_frames(self.recording):
            if frame in wanted:
                with replacing(folder / f"{frame}.jpg") as file:
                    file.write(jpeg)

    def as_document(self) -> dict[str, object]:
        document = asdict(self.result) | {
            "incidents": [asdict(each) for each in self.incidents],
            "other_counts": [asdict(each) for each in self.other_counts],
        }
        if self.stopped:
            decision = decide(self.stopped)
            for name, message in (("state", progress_of(self.stopped, settled=not decision)), ("next", decision)):
                document[name] = message and MessageToDict(message, preserving_proto_field_name=True)
        return document

    def as_lines(self) -> Iterator[str]:
        result = self.result
        for incident in self.incidents:
            yield f"incident at {incident.position}, {incident.time} {incident.serial}".rstrip()
            yield f"  {incident.what}"
            yield from (f"  after {cause}" for cause in incident.causes)
            yield from (f"  frame {frame}" for frame in incident.frames)
        for count in self.other_counts:
            yield f"position {count.position}, {count.place}"
            yield f"  recorded: {count.recorded}\n  recounted: {count.recounted}"
        if result.earlier_rules:
            yield f"{result.earlier_rules} units were recorded under earlier decision rules, so expect differences"
        for each in result.differences:
            judged = "" if each.judgment == "neither" else f", {each.judgment}"
            yield f"position {each.position}{judged}\n  recorded: {each.recorded}\n  replayed: {each.replayed}"
        yield f"{result.events} events, {result.decisions} decisions, {len(result.differences)} differences"
        if self.stopped:
            yield from _state_lines(self.stopped)


def _progress(events: int) -> AbstractContextManager[Show]:
    return progress_bar("events", events) if events > _QUICK_EVENTS else nullcontext(lambda _: None)


def _state_lines(state: State) -> Iterator[str]:
    decision = decide(state)
    progress = progress_of(state, settled=not decision)
    yield f"\nAfter {state.position}: {f'{progress.serial} ({progress.product})' if progress.serial else 'no unit'}"
    for each in progress.steps:
        status = StepStatus.Name(each.status).removeprefix("STEP_STATUS_").lower()
        yield f"  {status:8} {each.step.id}: {IDS.listing(each.parts)}"
    yield from (f"  {slot} holds {contents.part}" for slot, contents in sorted(progress.bench.tray.items()))
    yield from (f"  {name} cannot be seen" for name, view in sorted(progress.bench.places.items()) if not view.visible)
    if not progress.bench.epoch:
        yield "  The robot is held"
    if progress.bench.request_id:
        yield f"  {describe_request(request := progress.bench.request)}"
        yield from (f"    {link}" for link in (reason_links(request.reason) if request.HasField("reason") else ()))
    yield from (f"  Withheld: {describe_withheld(each)}" for each in progress.withheld)
    if progress.HasField("hunch"):
        yield f"  Worth a look: {explain_hunch(progress.hunch)}"
    yield f"  Next decision: {describe(decision) if decision else 'none'}"
