"""What all model folders have in common, read without loading the model."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from kitter.files.models import CARD_FILE, Checksums, read_card, read_files
from kitter.files.text import replacing


class _AnyCard(BaseModel):
    kind: str
    files: Checksums


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    kind: str
    card: bytes
    checksums: Checksums

    @property
    def id(self) -> str:
        """The card vouches for the other files, so its hash stands for the whole."""
        return hashlib.sha256(self.card).hexdigest()[:12]

    def files(self) -> dict[str, bytes]:
        """Each is checked against the card, which comes last."""
        return read_files(self.path, self.checksums) | {CARD_FILE: self.card}

    def copy_to(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, contents in self.files().items():
            with replacing(folder / name) as file:
                file.write(contents)


def model_folder(path: Path) -> ModelFolder:
    card = read_card(path, _AnyCard, "a model")
    return ModelFolder(path, card.kind, (path / CARD_FILE).read_bytes(), card.files)
