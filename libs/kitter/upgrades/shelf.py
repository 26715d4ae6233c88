"""The models that were swapped into a cell, and which of them serves."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from google.protobuf import json_format
from pydantic import BaseModel

from kitter.errors import BadInput, NotFound, unknown_name
from kitter.files.text import read_text, replacing
from kitter.home import Home
from kitter.settings import Settings
from kitter.upgrades.folders import ModelFolder
from kitter.upgrades.kinds import KINDS
from kitter.v1.archive_pb2 import Comparisons, OfferModelResponse

_MOST_COMPARISONS = 20


class Choice(BaseModel):
    """Model ids. An empty one stands for the model in the settings."""

    format: Literal[1] = 1
    serving: str = ""
    before: str = ""
    charted: str = ""
    """What the chart's value named when it was last applied."""


@dataclass(frozen=True)
class Shelf:
    path: Path
    default: Path | None

    @staticmethod
    def of(settings: Settings, kind: str) -> "Shelf":
        if kind not in KINDS:
            raise BadInput(f"{unknown_name('kind of model', kind, KINDS)}; a cell serves {', '.join(KINDS)}")
        return Shelf(Home(settings.home).models / kind, KINDS[kind].default(settings))

    def choice(self) -> Choice:
        file = self.path / "choice.json"
        return Choice.model_validate_json(read_text(file, max_mb=1)) if file.exists() else Choice()

    def serving_if_any(self) -> Path | None:
        return self.folder_of(self.choice().serving)

    def serving(self) -> Path:
        if (folder := self.serving_if_any()) is None:
            raise NotFound(f"the cell has no {self.path.name} model")
        return folder

    def folder_of(self, model_id: str) -> Path | None:
        return self.path / model_id if model_id else self.default

    def add(self, model: ModelFolder) -> None:
        model.copy_to(self.path / model.id)

    def choose(self, **changes: str) -> None:
        """Change these fields of the choice."""
        self._write("choice.json", self.choice().model_copy(update=changes).model_dump_json())

    def comparisons(self) -> list[OfferModelResponse]:
        """Newest first."""
        file = self.path / "comparisons.json"
        text = read_text(file, max_mb=1) if file.exists() else "{}"
        return list(json_format.Parse(text, Comparisons(), ignore_unknown_fields=True).answers)

    def keep_comparison(self, answer: OfferModelResponse) -> None:
        answers = [answer, *self.comparisons()][:_MOST_COMPARISONS]
        self._write("comparisons.json", json_format.MessageToJson(Comparisons(format=1, answers=answers)))

    def keep_only_chosen(self) -> None:
        choice = self.choice()
        for folder in self.path.glob("*/"):
            if folder.name not in (choice.serving, choice.before):
                shutil.rmtree(folder)

    def _write(self, name: str, text: str) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(self.path / name) as file:
            file.write(text.encode())
