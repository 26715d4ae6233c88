"""The record by which other commands find a running cell."""

from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from kitter.files.text import replacing
from kitter.home import Home


class Running(BaseModel):
    cell_id: str
    addresses: dict[str, str]
    pids: dict[str, int]


def launcher_lock(home: Home) -> FileLock:
    """Held for as long as a launcher lives, so that it is also freed by `kill -9`."""
    return FileLock((home.run / "launcher.lock").absolute())


def record_file(home: Home) -> Path:
    return home.run / "running.json"


def record_running(home: Home, running: Running) -> None:
    with replacing(record_file(home)) as file:
        file.write(running.model_dump_json().encode())


def find_running(home: Home) -> Running | None:
    try:
        running = Running.model_validate_json(record_file(home).read_bytes())
        with launcher_lock(home).acquire(timeout=0):
            return None  # The launcher was killed before it could remove its record.
    except (FileNotFoundError, NotADirectoryError):
        return None
    except Timeout:
        return running
