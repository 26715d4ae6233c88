"""A profile: one PEM file that says who its holder is and where the cell is. Any TLS client can read it."""

import hashlib
import re
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from kitter.access.identity import Identity
from kitter.errors import BadInput
from kitter.files.text import read_text

_PEM_BLOCK = re.compile(r"-----BEGIN [A-Z ]+-----\n[^-]+-----END [A-Z ]+-----\n?")


class Heading(BaseModel):
    """The first line, which PEM readers skip."""

    format: Literal[1] = 1
    name: str
    expires: AwareDatetime
    addresses: dict[str, str]


@dataclass(frozen=True)
class Profile:
    path: Path
    heading: Heading
    key: bytes
    certificate: bytes
    authority: bytes

    @property
    def identity(self) -> Identity:
        return Identity.named(self.heading.name)

    def tls_context(self, purpose: ssl.Purpose) -> ssl.SSLContext:
        context = ssl.create_default_context(purpose, cadata=self.authority.decode())
        context.load_cert_chain(self.path)
        return context


def read_profile(path: Path) -> Profile:
    first_line, _, rest = read_text(path, max_mb=1).partition("\n")
    try:
        heading = Heading.model_validate_json(first_line)
        key, certificate, authority = (block.encode() for block in _PEM_BLOCK.findall(rest))
    except (ValidationError, ValueError) as error:
        raise BadInput(f"{path}: not a whole profile of format 1, as `kitter access add` writes it") from error
    return Profile(path, heading, key, certificate, authority)


def fingerprint(certificate: bytes) -> str:
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate.decode())).hexdigest()
