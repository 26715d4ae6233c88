"""Open the store that a data folder's settings name, as its one owner."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from filelock import FileLock, Timeout

from kitter.errors import BadInput, Unavailable, needing_extra
from kitter.files.text import read_text
from kitter.home import Home
from kitter.knowledge.sqlite import open_sqlite
from kitter.knowledge.store import Store
from kitter.settings import Settings

WAIT_S = 60


@contextmanager
def open_store(settings: Settings) -> Iterator[Store]:
    """A second owner waits for the first. A simulated cell's store is SQLite, unless it was deployed as simulated."""
    home = Home(settings.home)
    home.create()
    try:
        lock = FileLock(f"{home.graph}.lock").acquire(timeout=WAIT_S)
    except Timeout:
        raise Unavailable(f"the store of {home.path} is in use by another kitter process") from None
    in_neo4j = settings.neo4j_url and (home.kind() != "simulated" or settings.cell_kind == "simulated")
    with lock, _open_neo4j(settings) if in_neo4j else open_sqlite(home.graph) as store:
        yield store


def _open_neo4j(settings: Settings) -> AbstractContextManager[Store]:
    with needing_extra("graph"):
        from kitter.knowledge.neo4j import open_neo4j
    if settings.neo4j_password_file is None:
        raise BadInput("KITTER_NEO4J_URL is set; set KITTER_NEO4J_PASSWORD_FILE to a file that holds the password")
    password = read_text(settings.neo4j_password_file, max_mb=1).rstrip("\n")
    return open_neo4j(settings.neo4j_url or "", settings.neo4j_user, password, settings.neo4j_database)
