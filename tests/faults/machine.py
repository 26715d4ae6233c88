"""A disk, a wall clock and cables that only the run's own processes have, so that the machine itself is left alone."""

import asyncio
import os
import struct
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from kitter.launch.ports import reserved_address

_IN_OWN_NAMESPACE = "FAULT_RUN_IN_OWN_NAMESPACE"


def enter_own_namespace():
    """Start this program again where its mounts are seen by nobody else, and end with it."""
    if _IN_OWN_NAMESPACE not in os.environ:
        command = ["unshare", "--map-root-user", "--mount", *sys.orig_argv]
        os.execvpe(command[0], command, os.environ | {_IN_OWN_NAMESPACE: "1"})


class Disk:
    """A small file system of its own, so that a write to it meets the kernel's real ENOSPC."""

    def __init__(self, path):
        self.path = path

    def __enter__(self):
        self.path.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4g,mode=700", "tmpfs", self.path], check=True)
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.path], check=True)

    @contextmanager
    def full(self):
        """It shrinks to little more than is used, and a file then takes the rest."""
        room = os.statvfs(self.path)
        self._resize((room.f_blocks - room.f_bfree) * room.f_bsize + 2**23)
        filler = self.path / "filler"
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
        try:
            yield
        finally:
            filler.unlink()
            self._resize("4g")

    def _resize(self, size):
        subprocess.run(["mount", "--options-mode=ignore", "-o", f"remount,size={size}", self.path], check=True)


class WallClock:
    def __init__(self, folder):
        self.offset_s = 0
        self._file, library = folder / "offset", folder / "wall_clock.so"
        self._file.write_bytes(bytes(8))
        source = Path(__file__).with_name("wall_clock.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-O2", "-o", library, source], check=True)
        self.environment = {"LD_PRELOAD": str(library), "WALL_CLOCK_OFFSET": str(self._file)}

    def step(self, seconds):
        self.offset_s += seconds
        with self._file.open("r+b") as file:
            file.write(struct.pack("q", self.offset_s))


class Cable:
    """Relays TCP from `address` to one server."""

    def __init__(self, address, server):
        self.address = address
        self.is_plugged = True
        self._server = server
        self._ends, self._silenced = set(), set()

    @classmethod
    @asynccontextmanager
    async def to(cls, server):
        with reserved_address() as address:
            cable = cls(address, server)
            listener = await asyncio.start_server(cable._relay, *address.split(":"))
            try:
                yield cable
            finally:
                listener.close()
                for end in cable._ends | cable._silenced:
                    end.abort()

    @property
    def is_in_use(self):
        return bool(self._ends)

    def close(self):
        for end in self._ends:
            end.abort()

    def silence(self):
        """As when a firewall forgets them: the open connections carry nothing ever again, and neither end is told."""
        for end in self._ends:
            end.pause_reading()
        self._silenced |= self._ends
        self._ends.clear()

    async def _relay(self, reader, writer):
        ends = {writer.transport}
        with suppress(OSError, asyncio.CancelledError):
            if self.is_plugged:
                far_reader, far_writer = await asyncio.open_connection(*self._server.split(":"))
                ends.add(far_writer.transport)
                self._ends |= ends
                await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
        self._ends -= ends
        for end in ends - self._silenced:
            end.abort()

    async def _copy(self, reader, writer):
        while (data := await reader.read(2**18)) and writer.transport in self._ends:
            writer.write(data)
            await writer.drain()
        if writer.transport in self._ends:
            writer.close()
