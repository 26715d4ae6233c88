"""The errors that kitter raises on purpose. Their messages are written for the person who has to act on them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class KitterError(Exception):
    """Something that kitter could not do. A command exits with 1."""


class BadInput(KitterError):
    """A file, option or request that is wrong. A command exits with 2."""


class NotFound(BadInput):
    """A name that nothing is known by."""


class Refused(KitterError):
    """A valid request that the present state of the cell does not allow."""


class Unavailable(KitterError):
    """A service, device or tool that is needed and is not there."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the import of code that needs one of the project's extras."""
    try:
        yield
    except ModuleNotFoundError as error:
        from kitter.installation import install_line

        raise Unavailable(f"{error.name} is missing; run: {install_line(extra)}") from error


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not a known `kind`, with the nearest names that are."""
    from rapidfuzz import fuzz, process

    nearest = process.extract(name, list(known), scorer=fuzz.ratio, processor=str.casefold, limit=3, score_cutoff=60)
    hint = f" (did you mean {' or '.join(repr(match) for match, _, _ in nearest)}?)" if nearest else ""
    return f"unknown {kind} {name!r}{hint}"
