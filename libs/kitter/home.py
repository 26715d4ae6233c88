"""A cell's data folder, and what lives where in it."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock

from kitter.errors import BadInput
from kitter.files.text import read_text, replacing

FORMAT = 1
Kind = Literal["simulated", "real"]


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def log(self) -> Path:
        return self.path / "log"

    @property
    def graph(self) -> Path:
        return self.path / "graph.sqlite"

    @property
    def frames(self) -> Path:
        return self.path / "frames"

    @property
    def views(self) -> Path:
        """Each camera's reference frame and taught fixture places."""
        return self.path / "views"

    @property
    def clips(self) -> Path:
        return self.path / "clips"

    @property
    def setups(self) -> Path:
        """For recordings: the whole cell file as it held from each position of the log."""
        return self.path / "setups"

    @property
    def versions(self) -> Path:
        """Each version of the cell's set-up."""
        return self.path / "setup-versions"

    @property
    def models(self) -> Path:
        return self.path / "models"

    @property
    def teaching(self) -> Path:
        """The photos that the console teaches parts from, and their marks."""
        return self.path / "teaching"

    @property
    def people(self) -> Path:
        return self.path / "people.json"

    @property
    def metrics_token(self) -> Path:
        return self.path / "metrics-token"

    @property
    def run(self) -> Path:
        """What only the present or the last run needs, with each process's output."""
        return self.path / "run"

    @property
    def secret_file(self) -> Path:
        return self.path / "secret"

    def secret(self) -> str:
        return read_text(self.secret_file, max_mb=1).strip()

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.run.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise BadInput(f"the data folder {self.path} cannot be made: {error.strerror}") from error

    def kind(self) -> Kind | None:
        """None until a cell has run here."""
        marker = self.path / "home.json"
        if not marker.exists():
            return None
        stored = json.loads(read_text(marker, max_mb=1))
        if stored["format"] > FORMAT:
            raise BadInput(f"{self.path} was written by a newer kitter (format {stored['format']})")
        return "real" if stored["kind"] == "real" else "simulated"

    def require(self, kind: Kind) -> None:
        if self.kind() not in (None, kind):
            raise BadInput(f"{self.path} holds a {self.kind()} cell's records; set KITTER_HOME to another folder")

    def claim(self, kind: Kind) -> None:
        """Give the folder its kind and its secrets, for life."""
        self.create()
        with FileLock(self.run / "claim.lock"):  # A deployment's services all start at once.
            self.require(kind)
            for path in (self.secret_file, self.metrics_token):
                if not path.exists():
                    with replacing(path, private=True) as file:
                        file.write(secrets.token_urlsafe(32).encode())
            if self.kind() is None:
                with replacing(self.path / "home.json") as file:
                    file.write(json.dumps({"format": FORMAT, "kind": kind}).encode())
