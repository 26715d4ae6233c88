"""Gather a product's documents, and have the graph service make a draft of them."""

import re
from functools import partial
from pathlib import PurePath

from nicegui import ui

from kitter.errors import BadInput
from kitter.files.given import IMPORT_S, MAX_MB, check_import_size
from kitter.recipes.pictures import MAX_MB as MAX_PICTURE_MB
from kitter.v1.drafts_pb2 import GivenFile, ImportRecipeRequest
from kitter_console.engineer.recipes.calls import recipe_address, uploaded
from kitter_console.shell.files import upload
from kitter_console.shell.screen import Screen
from kitter_console.shell.widgets import button

PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".gif", ".webp")
_MANUAL, _BILL, _PICTURES = "Manual, step sheet or recipe", "Bill of materials", "Pictures that the manual links to"
_DOCUMENTS = (".pdf", ".docx", ".md", ".txt", ".csv", ".tsv", ".xlsx")
_TAKEN = {
    _MANUAL: ((*_DOCUMENTS, ".yaml"), MAX_MB),
    _BILL: (_DOCUMENTS, MAX_MB),
    _PICTURES: (PICTURE_ENDINGS, MAX_PICTURE_MB),
}


class ImportForm:
    def __init__(self, screen: Screen, product: str) -> None:
        self._screen = screen
        self._files: dict[str, dict[str, bytes]] = {kind: {} for kind in _TAKEN}
        self._lists: dict[str, ui.element] = {}
        self._product = ui.input("Product", value=product)
        for kind, (endings, max_mb) in _TAKEN.items():
            upload(kind, endings, max_mb, partial(self._take, kind), multiple=True)
            self._lists[kind] = ui.element().classes("max-h-40 overflow-y-auto empty:hidden")
        self._variant = ui.input("Variant, if the bill has several")
        button("Import", self._import, kind="primary", icon="upload_file")
        self._progress = ui.linear_progress(show_value=False).props("indeterminate")
        self._progress.visible = False
        hint = f"{MAX_MB} MB in all. After a revision, give all the documents again: your corrections stay."
        ui.label(hint).classes("quiet small")

    async def _take(self, kind: str, name: str, content: bytes) -> None:
        others = (
            each for own, files in self._files.items() for each in files.items() if (own, each[0]) != (kind, name)
        )
        check_import_size([content, *(held for _, held in others)])
        self._files[kind][name] = content
        if not self._product.value and kind != _PICTURES:
            self._product.value = PurePath(name).stem.lower()
        self._list(kind)

    def _drop(self, kind: str, name: str) -> None:
        del self._files[kind][name]
        self._list(kind)

    def _list(self, kind: str) -> None:
        with self._lists[kind].clear():
            for file in self._in_order(kind):
                with ui.row().classes("items-center no-wrap gap-1 small"):
                    ui.icon("description").classes("quiet")
                    ui.label(file).classes("one-line grow")
                    button("Remove", partial(self._drop, kind, file), kind="quiet").props("dense size=12px")

    def _in_order(self, kind: str) -> list[str]:
        """Files arrive in any order, so chapters go by their names: 2 before 10."""
        return sorted(self._files[kind], key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name.casefold()))

    async def _import(self) -> None:
        if not (self._files[_MANUAL] or self._files[_BILL]):
            raise BadInput("add a manual, a bill of materials, or both")
        product = self._product.value.strip()
        request = ImportRecipeRequest(product=product, variant=self._variant.value.strip(), editor=self._screen.person)
        for kind, files in self._files.items():
            given = request.bills if kind == _BILL else request.manuals
            given.extend(GivenFile(name=name, content=files[name]) for name in self._in_order(kind))
        self._progress.visible = True
        try:
            await self._screen.client.graph.ImportRecipe(await uploaded(self._screen, request), timeout=IMPORT_S + 30)
        finally:
            self._progress.visible = False
        ui.navigate.to(recipe_address(product))
