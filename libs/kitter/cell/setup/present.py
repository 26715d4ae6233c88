"""Which set-up is in force. It follows from the cell file and the newest version, so every service finds the same."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from kitter.cell.file import Cell, read_cell
from kitter.cell.setup.layout import Layout, with_layout
from kitter.cell.setup.versions import Basis, Version, Versions
from kitter.home import Home

UNDECIDED = (
    "The cell file has changed, and the set-up has changes of its own. "
    "Ask an engineer to choose between them under Cell set-up."
)


@dataclass(frozen=True)
class Setup:
    cell: Cell
    """The cell file with the layout in force."""
    newest: Version
    """One that follows from the cell file alone may not be stored yet."""
    basis: Basis
    """The cell file as it is now."""

    @property
    def version(self) -> int:
        return self.newest.number

    @property
    def layout(self) -> Layout:
        return self.basis.layout if self.undecided else self.newest.layout

    @property
    def undecided(self) -> str:
        """While a changed cell file awaits a decision, an id of what it says; else empty."""
        if self.basis == self.newest.basis:
            return ""
        return hashlib.sha256(self.basis.model_dump_json().encode()).hexdigest()[:16]

    def next_version(self, cell: Cell, layout: Layout, author: str, note: str) -> Version:
        """For `layout`, which gives `cell`. One that no arm was checked against has to be, once there is a robot."""
        basis = self.basis if cell.has_robot else self.basis.model_copy(update={"arm_sha256": ""})
        whole = Layout.of(cell, layout.home_rad)
        return Version(number=self.version + 1, author=author, note=note, layout=whole, basis=basis)


def read_setup(home: Home, cell_file: Path) -> Setup:
    cell = read_cell(cell_file)
    if cell.simulated:
        home.require("simulated")
    return setup_of(cell, Versions(home.versions).newest())


def setup_of(in_file: Cell, newest: Version | None) -> Setup:
    """A changed file is the next version if that loses nothing. Otherwise a person has to decide."""
    basis = Basis.of(in_file, newest.basis if newest else None)
    if newest and basis == newest.basis:
        return Setup(with_layout(in_file, newest.layout), newest, basis)
    if newest and newest.layout not in (newest.basis.layout, basis.layout):
        return Setup(in_file, newest, basis)
    return Setup(in_file, from_file(in_file, newest), basis)


def from_file(in_file: Cell, newest: Version | None) -> Version:
    basis = Basis.of(in_file, newest.basis if newest else None)
    return Version(number=newest.number + 1 if newest else 1, layout=basis.layout, basis=basis)
