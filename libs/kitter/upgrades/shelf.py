"""The models that were swapped into a cell, and which of them serves."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from kitter.errors import BadInput, unknown_name
from kitter.files.text import read_text, replacing
from kitter.home import Home
from kitter.settings import Settings
from kitter.upgrades.folders import ModelFolder

SERVICE_OF_KIND = {"links": "inference", "detector": "perception"}


class Choice(BaseModel):
    """Model ids. An empty one stands for the model in the settings."""

    format: Literal[1] = 1
    serving: str = ""
    before: str = ""


@dataclass(frozen=True)
class Shelf:
    path: Path
    default: Path

    @staticmethod
    def of(settings: Settings, kind: str) -> "Shelf":
        defaults = {"links": settings.link_model, "detector": settings.detector_model}
        if kind not in defaults:
            raise BadInput(f"{unknown_name('kind of model', kind, defaults)}; a cell serves {' and '.join(defaults)}")
        return Shelf(Home(settings.home).models / kind, defaults[kind])

    def choice(self) -> Choice:
        file = self.path / "choice.json"
        return Choice.model_validate_json(read_text(file, max_mb=1)) if file.exists() else Choice()

    def serving(self) -> Path:
        return self.folder_of(self.choice().serving)

    def folder_of(self, model_id: str) -> Path:
        return self.path / model_id if model_id else self.default

    def add(self, model: ModelFolder) -> None:
        (self.path / model.id).mkdir(parents=True, exist_ok=True)
        for name, contents in model.files().items():
            with replacing(self.path / model.id / name) as file:
                file.write(contents)

    def choose(self, choice: Choice) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(self.path / "choice.json") as file:
            file.write(choice.model_dump_json().encode())

    def keep_only_chosen(self) -> None:
        choice = self.choice()
        for folder in self.path.glob("*/"):
            if folder.name not in (choice.serving, choice.before):
                shutil.rmtree(folder)
