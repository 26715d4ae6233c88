"""Live subjects: values outside the log, of which only the newest matters."""

import asyncio
from collections.abc import Callable
from typing import Generic, Literal, TypeVar

from google.protobuf.message import Message
from nats.aio.msg import Msg

from kitter.runtime.bus import Bus

Topic = Literal["scene", "video", "arm"]
"""Perception publishes `Scene` and `Picture`, and motion `Arm`."""

Value = TypeVar("Value", bound=Message)


class Newest(Generic[Value]):
    """The newest value of a subject. It may be old: judge it by the time that it carries."""

    def __init__(self) -> None:
        self.value: Value | None = None
        self._changed = asyncio.Event()

    def set(self, value: Value) -> None:
        self.value = value
        self._changed.set()
        self._changed = asyncio.Event()

    async def next(self) -> Value:
        await self._changed.wait()
        assert self.value is not None
        return self.value


class LiveSubjects:
    def __init__(self, bus: Bus, cell_id: str) -> None:
        self._bus = bus
        self._prefix = f"kitter.{cell_id}.live"

    async def publish(self, topic: Topic, value: Message) -> None:
        if self._bus.is_connected:  # Otherwise the client would buffer it and send it late.
            await self._bus.publish(f"{self._prefix}.{topic}", value.SerializeToString())

    async def watch(self, topic: Topic, value_type: type[Value]) -> Newest[Value]:
        newest: Newest[Value] = Newest()
        await self.listen(topic, lambda payload: newest.set(value_type.FromString(payload)))
        return newest

    async def listen(self, topic: Topic, take: Callable[[bytes], None]) -> None:
        """For a recorder, which wants every value and reads few."""

        async def receive(message: Msg) -> None:
            take(message.data)

        await self._bus.subscribe(f"{self._prefix}.{topic}", cb=receive)
