"""Write a stretch of the log with all that it refers to, so that the file stands alone."""

import asyncio
from collections.abc import AsyncIterable
from contextlib import suppress
from typing import BinaryIO

from kitter.errors import BadInput
from kitter.home import Home
from kitter.recipes.gaps import gap_question
from kitter.recipes.wire import from_message
from kitter.recordings import kept
from kitter.recordings.file import ARM_TOPIC, FRAMES_TOPIC, VIDEO_TOPICS, RecordingWriter
from kitter.recordings.incidents import frames_of, is_incident
from kitter.recordings.selection import Selection, select
from kitter.recordings.setups import setups_between
from kitter.v1.archive_pb2 import Clip
from kitter.v1.events_pb2 import Event, UnitStarted

SETUPS, VIEWS, FACTS = "setups/", "views/", "facts/"
"""What the names of attachments begin with."""


async def write_recording(file: BinaryIO, history: AsyncIterable[Event], selection: Selection, home: Home) -> int:
    """Returns the number of events. Pictures come after them, so that a replay need not unpack any."""
    writer, count, first, last = RecordingWriter(file), 0, 0, 0
    frames_ns: dict[str, int] = {}
    incidents: list[Event] = []
    async for event in select(history, selection):
        writer.add_event(event)
        count, first, last = count + 1, first or event.position, event.position
        for sha256 in frames_of(event):
            frames_ns.setdefault(sha256, event.wall_time.ToNanoseconds())
        if is_incident(event):
            incidents.append(event)
        if event.unit_started.link_model_version:
            writer.attach(f"{FACTS}{event.position}.tsv", "text/tab-separated-values", _facts(event.unit_started))
    if not count:
        raise BadInput(f"the log has no event {'of unit ' + repr(selection.serial) if selection.serial else 'there'}")

    def add_what_is_kept() -> None:
        for path in setups_between(home, first, last):
            writer.attach(SETUPS + path.name, "application/yaml", path.read_bytes())
        for path in (path for path in sorted(home.views.rglob("*")) if path.is_file()):
            writer.attach(f"{VIEWS}{path.relative_to(home.views)}", "application/octet-stream", path.read_bytes())
        for sha256, time_ns in frames_ns.items():
            with suppress(FileNotFoundError, BadInput):  # Retention has removed it.
                writer.add_picture(FRAMES_TOPIC, sha256, kept.frame_file(home, sha256).read_bytes(), time_ns)
        _add_clips(writer, home, incidents)
        writer.finish()

    await asyncio.to_thread(add_what_is_kept)
    return count


def _facts(started: UnitStarted) -> bytes:
    """Those that came with the question, and those of the model's own that it gave as reasons."""
    question = gap_question(from_message(started.recipe))
    triples = [*(question.facts if question else ()), *(fact for each in started.predictions for fact in each.because)]
    return "".join(dict.fromkeys(f"{each.head}\t{each.relation}\t{each.tail}\n" for each in triples)).encode()


def _add_clips(writer: RecordingWriter, home: Home, incidents: list[Event]) -> None:
    written: set[tuple[str, float]] = set()
    """Clips of incidents close together overlap."""
    for incident in incidents:
        if not (path := kept.clip_file(home, incident.position)).exists():
            continue
        clip = Clip.FromString(path.read_bytes())
        zero_ns = incident.wall_time.ToNanoseconds() - int(incident.time_s * 1e9)
        for arm in (arm for arm in clip.arm if (ARM_TOPIC, arm.time_s) not in written):
            written.add((ARM_TOPIC, arm.time_s))
            writer.add(ARM_TOPIC, arm, zero_ns + int(arm.time_s * 1e9))
        for picture in (picture for picture in clip.video if (picture.camera, picture.time_s) not in written):
            written.add((picture.camera, picture.time_s))
            time_ns = zero_ns + int(picture.time_s * 1e9)
            writer.add_picture(VIDEO_TOPICS + picture.camera, picture.camera, picture.jpeg, time_ns)
