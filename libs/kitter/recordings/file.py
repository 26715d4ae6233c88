"""Write and read recordings: MCAP, with one topic for each kind of event and the protobuf schema inside."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcap.records import Channel, Message, Metadata
from mcap.stream_reader import StreamReader
from mcap.writer import Writer
from mcap_protobuf.schema import register_schema

from kitter.errors import BadInput
from kitter.files.text import replacing
from kitter.v1.events_pb2 import Event

FORMAT = 1
_TOPICS = "/kitter/log/"


@contextmanager
def recording_to(path: Path) -> Iterator[Callable[[Event], None]]:
    """Yield a function that appends one event. The file appears only once it is complete."""
    with replacing(path) as file:
        writer = Writer(file)
        writer.start(library="kitter")
        writer.add_metadata("kitter", {"format": str(FORMAT)})
        schema = register_schema(writer, Event)
        channels: dict[str, int] = {}

        def append(event: Event) -> None:
            topic = _TOPICS + (event.WhichOneof("kind") or "unreadable")
            if topic not in channels:
                channels[topic] = writer.register_channel(topic, "protobuf", schema)
            time_ns = max(0, event.wall_time.ToNanoseconds())
            writer.add_message(channels[topic], time_ns, event.SerializeToString(), time_ns, event.position % 2**32)

        yield append
        writer.finish()  # type: ignore[no-untyped-call, unused-ignore]


def read_recording(path: Path) -> list[Event]:
    """The events in the log's order, which the wall clock's may not be."""
    events, channels, stored_format = [], set(), None
    try:
        with path.open("rb") as file:
            for record in StreamReader(file, validate_crcs=True).records:
                if isinstance(record, Message) and record.channel_id in channels:
                    events.append(Event.FromString(record.data))
                elif isinstance(record, Channel) and record.topic.startswith(_TOPICS):
                    channels.add(record.id)
                elif isinstance(record, Metadata) and record.name == "kitter":
                    stored_format = int(record.metadata["format"])
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except Exception as error:  # The reader, its decompressors and protobuf each have errors of their own.
        raise BadInput(f"{path}: not a whole MCAP file: {error or type(error).__name__}") from error
    if stored_format is None and not channels:
        raise BadInput(f"{path}: an MCAP file, but not a kitter recording")
    if stored_format and stored_format > FORMAT:
        raise BadInput(f"{path}: written by a newer kitter (format {stored_format})")
    return sorted(events, key=lambda event: event.position)
