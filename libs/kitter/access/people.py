"""The people and API clients that a cell lets in. A certificate or a login that is not listed here is refused."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from kitter.errors import BadInput
from kitter.files.text import read_text, replacing
from kitter.home import Home

LOGIN_ROLES = ("viewer", "operator", "engineer")
MIN_PASSWORD = 8


class Person(BaseModel):
    role: str
    fingerprint: str
    expires: AwareDatetime


class Login(BaseModel):
    role: str
    password_hash: str


class People(BaseModel):
    format: Literal[1] = 1
    people: dict[str, Person] = Field(default_factory=dict)
    """Those with a profile."""
    logins: dict[str, Login] = Field(default_factory=dict)
    """Those with a password for the console."""


def read_people(home: Home) -> People:
    """Not to be changed. Every call of a person asks, so the file is read only when it has been replaced."""
    if not home.people.exists():
        return People()
    status = home.people.stat()
    return _read(home.people, (status.st_ino, status.st_mtime_ns, status.st_size))


@contextmanager
def changing_people(home: Home) -> Iterator[People]:
    home.create()
    with FileLock(home.run / "people.lock"):
        people = read_people(home).model_copy(deep=True)
        yield people
        with replacing(home.people, private=True) as file:
            file.write(people.model_dump_json(indent=2).encode())


def hash_password(password: str) -> str:
    hasher = Argon2id(salt=secrets.token_bytes(16), length=32, iterations=2, lanes=1, memory_cost=19 * 1024)
    return hasher.derive_phc_encoded(_typed(password))


def check_password(home: Home, name: str, password: str) -> Login | None:
    login = read_people(home).logins.get(name)
    if login is None:
        hash_password(password)  # So that the time taken does not tell which names exist.
        return None
    try:
        Argon2id.verify_phc_encoded(_typed(password), login.password_hash)
    except InvalidKey:
        return None
    return login


def _typed(password: str) -> bytes:
    return normalize("NFKC", password).encode()


@lru_cache(maxsize=1)
def _read(path: Path, _version: object) -> People:
    try:
        return People.model_validate_json(read_text(path, max_mb=10))
    except ValidationError as error:
        raise BadInput(f"{path}: not a list of people of format 1") from error
