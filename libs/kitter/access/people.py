"""The people and API clients that a cell lets in. A certificate that is not listed here is refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from kitter.errors import BadInput
from kitter.files.text import read_text, replacing
from kitter.home import Home


class Person(BaseModel):
    role: str
    fingerprint: str
    expires: AwareDatetime


class People(BaseModel):
    format: Literal[1] = 1
    people: dict[str, Person] = Field(default_factory=dict)


def read_people(home: Home) -> dict[str, Person]:
    if not home.people.exists():
        return {}
    try:
        return People.model_validate_json(read_text(home.people, max_mb=10)).people
    except ValidationError as error:
        raise BadInput(f"{home.people}: not a list of people of format 1") from error


@contextmanager
def changing_people(home: Home) -> Iterator[dict[str, Person]]:
    home.create()
    with FileLock(home.run / "people.lock"):
        people = read_people(home)
        yield people
        with replacing(home.people) as file:
            file.write(People(people=people).model_dump_json(indent=2).encode())
