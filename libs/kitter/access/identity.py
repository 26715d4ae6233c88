"""Who a certificate stands for."""

import re
from dataclasses import dataclass
from typing import Self

from kitter.errors import BadInput, unknown_name

SERVICES = ("perception", "state", "graph", "inference", "transfer", "motion", "console", "archive")
MACHINE_ROLES = (*SERVICES, "simulator", "nats", "admin")
"""`admin` is for the commands and jobs that run inside the deployment."""
PERSON_ROLES = ("viewer", "operator", "engineer", "station")

_LABEL = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")


@dataclass(frozen=True)
class Identity:
    cell: str
    role: str
    person: str = ""
    """The name of a person or an API client. Empty for a machine role."""

    def __post_init__(self) -> None:
        roles = PERSON_ROLES if self.person else MACHINE_ROLES
        if self.role not in roles:
            raise BadInput(f"{unknown_name('role', self.role, roles)}; the roles are {', '.join(roles)}")
        for label in (self.cell, self.person or self.role):
            if not _LABEL.fullmatch(label):
                raise BadInput(f"{label!r} must be at most 40 small letters, digits and hyphens")

    @property
    def name(self) -> str:
        """The certificate's first DNS name, which is also the user that NATS knows."""
        return ".".join(filter(None, (self.person, self.role, self.cell, "kitter")))

    @classmethod
    def named(cls, name: str) -> Self:
        match name.split("."):
            case [role, cell, "kitter"]:
                return cls(cell, role)
            case [person, role, cell, "kitter"]:
                return cls(cell, role, person)
        raise BadInput(f"{name!r} is not the name in a certificate of kitter's")


@dataclass(frozen=True)
class Visitor:
    """Someone for whom the console calls. A call needs the rights of both."""

    name: str
    """Empty for whoever followed the link on loopback."""
    roles: tuple[str, ...]

    @property
    def header(self) -> str:
        return f"{self.name}:{','.join(self.roles)}"

    @classmethod
    def from_header(cls, header: str) -> Self:
        name, _, roles = header.partition(":")
        return cls(name, tuple(roles.split(",")))


def server_name(service: str) -> str:
    """What a client expects in a service's certificate, at whichever address it reaches it."""
    return f"{service}.kitter"
