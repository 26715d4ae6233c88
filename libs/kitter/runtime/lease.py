"""A lease in NATS: of all the processes that could own a cell's robot, on any machine, one does."""

import asyncio
import time
import uuid
from contextlib import suppress
from typing import NoReturn

from nats import errors
from nats.js.errors import BucketNotFoundError, KeyNotFoundError, KeyWrongLastSequenceError
from nats.js.kv import KeyValue

from kitter.errors import Refused
from kitter.runtime.bus import Bus, heeding_cancellation, patiently

LEASE_S = 3.0
"""Real seconds. Each side measures them on its own clock, so no two clocks need agree."""
_RENEW_EVERY_S = 0.5
_TO_STOP_S = 0.5
"""Left to a holder whose lease has run out: the controller's watchdog."""
_KEY = "robot"


class Lease:
    def __init__(self, store: KeyValue, cell_id: str) -> None:
        self._store = store
        self._holder = uuid.uuid4().hex.encode()
        self._until_s = 0.0
        self._taken = Refused(f"another motion service owns the robot of the cell {cell_id!r}")

    @classmethod
    async def acquire(cls, bus: Bus, cell_id: str) -> "Lease":
        """Waits out the lease of a holder that has fallen silent. Raises `Refused` if the holder renews it."""
        jetstream, bucket = bus.jetstream(timeout=2), f"kitter-{cell_id}-owner"

        async def find_or_make() -> KeyValue:
            with suppress(BucketNotFoundError):
                return await jetstream.key_value(bucket)
            return await jetstream.create_key_value(bucket=bucket, max_bytes=2**16)

        lease = cls(await patiently(bus, find_or_make), cell_id)
        await patiently(bus, lease._take)
        return lease

    def is_held(self) -> bool:
        return time.monotonic() < self._until_s

    async def until_held(self) -> None:
        while not self.is_held():  # noqa: ASYNC110  Time alone ends a lease, so no event could say when.
            await asyncio.sleep(0.05)

    async def keep(self) -> NoReturn:
        """Renews it through any outage. Raises `Refused` once another process has taken it."""
        while True:
            await asyncio.sleep(_RENEW_EVERY_S)
            with suppress(errors.Error, TimeoutError), heeding_cancellation():
                holder, revision = await self._read()
                if holder != self._holder:
                    raise self._taken
                await self._write(revision)

    async def release(self) -> None:
        """So that the next holder need not wait."""
        self._until_s = 0.0
        with suppress(errors.Error, TimeoutError):
            async with asyncio.timeout(0.5):
                holder, revision = await self._read()
                if holder == self._holder:
                    await self._store.update(_KEY, b"", last=revision)

    async def _take(self) -> None:
        holder, revision = await self._read()
        free_at_s = time.monotonic() + LEASE_S + _TO_STOP_S
        while holder not in (b"", self._holder) and time.monotonic() < free_at_s:
            await asyncio.sleep(0.1)
            holder, newest = await self._read()
            if holder not in (b"", self._holder) and newest != revision:
                raise self._taken
            revision = newest
        await self._write(revision)

    async def _read(self) -> tuple[bytes, int]:
        try:
            entry = await self._store.get(_KEY)
        except KeyNotFoundError:
            return b"", 0
        return entry.value or b"", entry.revision or 0

    async def _write(self, revision: int) -> None:
        sent_s = time.monotonic()
        try:
            await self._store.update(_KEY, self._holder, last=revision)
        except KeyWrongLastSequenceError:
            if (await self._read())[0] != self._holder:  # Otherwise a renewal that was given up has landed late.
                raise self._taken from None
        else:
            self._until_s = sent_s + LEASE_S
