"""Ask a controller's dashboard which robot it is. Nothing here moves it."""

import asyncio
import re
from typing import NamedTuple

from kitter.robot.faults import Halted
from kitter.v1.moves_pb2 import FAULT_LINK_LOST

PORT = 29999
EMULATED = "emulated by kitter"
"""What the emulator adds to its version, so that a simulated cell never drives a real arm."""
_ANSWERS_WITHIN_S = 2.5
_FIRST_E_SERIES = 5


class Identity(NamedTuple):
    software: str
    model: str
    """As the cell file names it; empty if the software is too old to say."""
    serial: str
    """Likewise."""
    remote: bool
    """Whether it takes commands from the network. A CB3 always does."""
    emulated: bool


async def identify(host: str) -> Identity:
    try:
        async with asyncio.timeout(_ANSWERS_WITHIN_S):
            version, model, serial, remote = await _ask(
                host, "PolyscopeVersion", "get robot model", "get serial number", "is in remote control"
            )
    except (OSError, EOFError, asyncio.LimitOverrunError) as error:
        raise Halted(FAULT_LINK_LOST, f"The dashboard at {host}:{PORT} does not answer. Check the link.") from error
    if not (software := re.search(r"(\d+)\.\d+\.\d+", version)):
        raise Halted(FAULT_LINK_LOST, f"What answers at {host}:{PORT} is no UR controller. Check the address.")
    suffix = "e" if int(software[1]) >= _FIRST_E_SERIES else ""
    size = re.fullmatch(r"(UR\d+)e?", model)
    return Identity(
        software[0],
        size[1].lower() + suffix if size else "",
        serial * serial.isdigit(),
        remote != "false",
        EMULATED in version,
    )


async def _ask(host: str, *questions: str) -> list[str]:
    reader, writer = await asyncio.open_connection(host, PORT)
    try:
        await reader.readuntil()  # Its greeting.
        answers = []
        for question in questions:
            writer.write(f"{question}\n".encode())
            answers.append((await reader.readuntil()).decode(errors="replace").strip())
        return answers
    finally:
        writer.close()
