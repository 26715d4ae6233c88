"""One client's connection to the RTDE port, protocol version 2."""

import asyncio
import re
import struct
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kitter.simulation.ur.controller import Controller

_HEADER = struct.Struct(">HB")
_FORMATS = {"DOUBLE": "d", "VECTOR6D": "6d", "INT32": "i", "UINT32": "I"}
_TYPES = {
    r"timestamp|target_speed_fraction|(in|out)put_double_register_\d+": "DOUBLE",
    r"actual_q|actual_TCP_(pose|force)|external_force_torque": "VECTOR6D",
    r"(robot|safety)_mode|(in|out)put_int_register_\d+": "INT32",
    r"runtime_state|(robot|safety)_status_bits": "UINT32",
}


class Recipe:
    def __init__(self, names: bytes) -> None:
        self.names = names.decode().rstrip(",").split(",")
        self.types = [next((_TYPES[key] for key in _TYPES if re.fullmatch(key, n)), "NOT_FOUND") for n in self.names]
        self.layout = struct.Struct(">" + "".join(_FORMATS.get(kind, "") for kind in self.types))


@dataclass
class Cable:
    """What all of one controller's connections share."""

    cut: bool = False
    """While it is, nothing gets through either way, and no connection closes."""
    owners: dict[str, "Connection"] = field(default_factory=dict)
    """Who holds each input register."""
    clients: set[asyncio.StreamWriter] = field(default_factory=set)

    def drop_connections(self) -> None:
        for writer in self.clients:
            writer.transport.abort()


class Connection:
    def __init__(self, controller: Controller, cable: Cable, writer: asyncio.StreamWriter) -> None:
        self._controller = controller
        self._cable = cable
        self._owners = cable.owners
        self._writer = writer
        self._inputs: list[Recipe] = []
        self._output = Recipe(b"timestamp")
        self._period_s = 0.008
        self._streaming = False

    async def serve(self, reader: asyncio.StreamReader) -> None:
        stream = asyncio.create_task(self._stream())
        try:
            while True:
                size, kind = _HEADER.unpack(await reader.readexactly(_HEADER.size))
                payload = await reader.readexactly(size - _HEADER.size)
                if not self._cable.cut:
                    self._handle(chr(kind), payload)
        finally:
            stream.cancel()
            for name in [name for name, owner in self._owners.items() if owner is self]:
                del self._owners[name]

    def _handle(self, kind: str, payload: bytes) -> None:
        match kind:
            case "V":
                self._send(kind, bytes([payload == b"\0\2"]))
            case "v":
                self._send(kind, struct.pack(">4I", *self._controller.version))
            case "O":
                self._period_s = 1 / min(struct.unpack_from(">d", payload)[0], 125.0)
                self._output = Recipe(payload[8:])
                self._send_types(kind, 1, self._output.types)
            case "I":
                recipe = Recipe(payload)
                self._inputs.append(recipe)
                owned = [self._owners.setdefault(name, self) is self for name in recipe.names]
                types = [kind if free else "IN_USE" for kind, free in zip(recipe.types, owned, strict=True)]
                self._send_types(kind, len(self._inputs), types)
            case "S" | "P":
                self._send(kind, b"\1")
                self._streaming = kind == "S"
            case "U":
                recipe = self._inputs[payload[0] - 1]
                self._controller.write(dict(zip(recipe.names, recipe.layout.unpack_from(payload, 1), strict=False)))
                # On a fast clock, waiting for the next cycle would cost the cell several times a real cycle.
                self._send_outputs()

    async def _stream(self) -> None:
        while True:
            await asyncio.sleep(self._period_s)
            self._send_outputs()

    def _send_outputs(self) -> None:
        if not self._streaming or self._cable.cut:
            return
        outputs: dict[str, Any] = self._controller.outputs(self._output.names) | {"timestamp": time.monotonic()}
        values: list[Any] = []
        for name, kind in zip(self._output.names, self._output.types, strict=True):
            values.extend(outputs[name] if kind == "VECTOR6D" else [outputs.get(name, 0)])
        self._send("U", b"\1" + self._output.layout.pack(*values))

    def _send_types(self, kind: str, recipe_id: int, types: Sequence[str]) -> None:
        self._send(kind, bytes([recipe_id]) + ",".join(types).encode())

    def _send(self, kind: str, payload: bytes) -> None:
        self._writer.write(_HEADER.pack(_HEADER.size + len(payload), ord(kind)) + payload)
