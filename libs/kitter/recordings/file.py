"""Write and read recordings: MCAP, with one topic for each kind of event and every protobuf schema inside."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from google.protobuf.message import DecodeError, Message
from mcap.reader import SeekingReader
from mcap.writer import Writer
from mcap_protobuf.schema import register_schema

from kitter.errors import BadInput, KitterError
from kitter.v1.events_pb2 import Event
from kitter.v1.glances_pb2 import EventHead

FORMAT = 1
FRAMES_TOPIC, VIDEO_TOPICS, ARM_TOPIC = "/kitter/frames", "/kitter/video/", "/kitter/arm"
_LOG_TOPICS = "/kitter/log/"


class RecordingWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._writer = Writer(file)
        self._writer.start(library="kitter")
        self._writer.add_metadata("kitter", {"format": str(FORMAT)})
        self._schemas: dict[type[Message], int] = {}
        self._channels: dict[str, int] = {}

    def add_event(self, event: Event) -> None:
        topic = _LOG_TOPICS + (event.WhichOneof("kind") or "unreadable")
        self.add(topic, event, event.wall_time.ToNanoseconds(), event.position)

    def add_picture(self, topic: str, name: str, jpeg: bytes, time_ns: int) -> None:
        picture = CompressedImage(frame_id=name, data=jpeg, format="jpeg")
        picture.timestamp.FromNanoseconds(time_ns)
        self.add(topic, picture, time_ns)

    def add(self, topic: str, message: Message, time_ns: int, sequence: int = 0) -> None:
        if topic not in self._channels:
            if type(message) not in self._schemas:
                self._schemas[type(message)] = register_schema(self._writer, type(message))
            self._channels[topic] = self._writer.register_channel(topic, "protobuf", self._schemas[type(message)])
        time_ns = max(0, time_ns)
        self._writer.add_message(self._channels[topic], time_ns, message.SerializeToString(), time_ns, sequence % 2**32)

    def attach(self, name: str, media_type: str, contents: bytes) -> None:
        self._writer.add_attachment(0, 0, name, media_type, contents)

    def finish(self) -> None:
        self._writer.finish()  # type: ignore[no-untyped-call, unused-ignore]


class PackedEvents(NamedTuple):
    """In the log's order, which the wall clock's may not be. They stay as bytes, since parsing makes one tenfold."""

    path: Path
    payloads: list[bytes]
    positions: list[int]
    kinds: list[str]
    """By their topics."""

    def events(self) -> Iterator[Event]:
        return map(self.event, range(len(self.payloads)))

    def event(self, index: int) -> Event:
        try:
            return Event.FromString(self.payloads[index])
        except DecodeError as error:
            raise BadInput(f"{self.path}: the event at {self.positions[index]} cannot be read: {error}") from error

    def cut(self, start: int, stop: int) -> Self:
        return type(self)(self.path, self.payloads[start:stop], self.positions[start:stop], self.kinds[start:stop])

    def until(self, position: int) -> Self:
        if position not in self.positions:
            held = f"; it holds {self.positions[0]} to {self.positions[-1]}" if self.positions else ""
            raise BadInput(f"{self.path} has no event at position {position}{held}")
        return self.cut(0, bisect_right(self.positions, position))


def read_recording(path: Path) -> list[Event]:
    return list(read_packed(path).events())


def read_packed(path: Path) -> PackedEvents:
    with _reading(path) as reader:
        summary = reader.get_summary()
        topics = [each.topic for each in summary.channels.values()] if summary else []
        topics = [topic for topic in topics if topic.startswith(_LOG_TOPICS)]
        formats = [int(each.metadata["format"]) for each in reader.iter_metadata() if each.name == "kitter"]
        if not formats and not topics:
            raise BadInput(f"{path}: an MCAP file, but not a kitter recording")
        if formats and formats[0] > FORMAT:
            raise BadInput(f"{path}: written by a newer kitter (format {formats[0]})")
        kind_of = {topic: topic.removeprefix(_LOG_TOPICS) for topic in topics}
        entries: list[tuple[Any, ...]] = [
            (EventHead.FromString(message.data).position, kind_of[channel.topic], message.data)
            for _, channel, message in reader.iter_messages(kind_of, log_time_order=False)
        ]
    entries.sort(key=itemgetter(0))
    positions, kinds, payloads = ([entry[column] for entry in entries] for column in range(3))
    return PackedEvents(path, payloads, positions, kinds)


def read_frames(path: Path) -> Iterator[tuple[str, bytes]]:
    """The SHA-256 and the JPEG of each frame that decided something."""
    with _reading(path) as reader:
        for *_, message in reader.iter_messages([FRAMES_TOPIC], log_time_order=False):
            frame = CompressedImage.FromString(message.data)
            yield frame.frame_id, frame.data


def read_attachments(path: Path) -> dict[str, bytes]:
    with _reading(path) as reader:
        return {each.name: each.data for each in reader.iter_attachments()}


@contextmanager
def _reading(path: Path) -> Iterator[SeekingReader]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    try:
        with file:
            yield SeekingReader(file, validate_crcs=True)
    except KitterError:
        raise
    except Exception as error:  # The reader, its decompressors and protobuf each have errors of their own.
        raise BadInput(f"{path}: not a whole MCAP file: {error or type(error).__name__}") from error
