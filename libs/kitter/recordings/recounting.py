"""Run a detector on a recording's frames, and list where it counts otherwise than the cell did."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kitter.cell.file import read_cell
from kitter.errors import BadInput
from kitter.recordings.export import SETUPS, VIEWS
from kitter.recordings.file import read_attachments, read_frames
from kitter.v1.events_pb2 import Event
from kitter.vision.recount import Recount


@dataclass(frozen=True)
class OtherCount:
    position: int
    frame: str
    place: str
    recorded: dict[str, int]
    recounted: dict[str, int]


def recount(recording: Path, events: Iterable[Event], detector: Path) -> Iterator[OtherCount]:
    observations = {frame: event for event in events if event.observed.camera for frame in event.observed.frame_sha256}
    with TemporaryDirectory() as name:
        folder = Path(name)
        _unpack(recording, folder)
        setups = {
            int(path.stem): Recount(detector, read_cell(path), folder / VIEWS)
            for path in sorted((folder / SETUPS).glob("[0-9]" * 12 + ".yaml"))
        }
        if not setups:
            raise BadInput(f"{recording}: it holds no cell file, so its frames cannot be counted")
        for frame, jpeg in read_frames(recording):
            if event := observations.get(frame):
                counter = setups[max((since for since in setups if since < event.position), default=min(setups))]
                for place, counts in counter.counts(event.observed.camera, jpeg).items():
                    view = event.observed.places.get(place)
                    if view and view.visible and dict(view.counts) != dict(counts):
                        yield OtherCount(event.position, frame, place, dict(view.counts), dict(counts))


def _unpack(recording: Path, folder: Path) -> None:
    for name, contents in read_attachments(recording).items():
        if not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
            raise BadInput(f"{recording}: the attachment {name!r} has no plain name")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
