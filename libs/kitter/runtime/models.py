"""Keep a service's model in step with the cell's shelf, so that a swap needs no restart and fails no call."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

import structlog

from kitter.errors import KitterError
from kitter.runtime import metrics
from kitter.runtime.service import Runtime
from kitter.upgrades.folders import model_folder
from kitter.upgrades.shelf import Shelf

Model = TypeVar("Model")

_LOOK_EVERY_S = 0.5

logger = structlog.get_logger()


def health_name(model_id: str) -> str:
    """The health check that passes while this model serves."""
    return f"model/{model_id}"


class Serving(Generic[Model]):
    def __init__(self, runtime: Runtime, kind: str, load: Callable[[Path], Model]) -> None:
        self._runtime = runtime
        self._kind = kind
        self._load = load
        self._shelf = Shelf.of(runtime.settings, kind)
        self._folder = self._shelf.serving()
        self.current = load(self._folder)

    async def follow(self) -> NoReturn:
        """A model that does not load is passed over, and the old one serves on."""
        model_id = model_folder(self._folder).id
        await self._announce(model_id, serving=True)
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            if (folder := self._shelf.serving()) == self._folder:
                continue
            self._folder = folder
            try:
                self.current = await asyncio.to_thread(self._load, folder)
            except KitterError as error:
                logger.error("the new model does not load", cause=str(error))
                continue
            await self._announce(model_id, serving=False)
            await self._announce(model_id := model_folder(folder).id, serving=True)
            logger.info("model swapped", kind=self._kind, model=model_id)

    async def _announce(self, model_id: str, *, serving: bool) -> None:
        metrics.MODEL.labels(self._kind, model_id).set(serving)
        await self._runtime.health.set(health_name(model_id), serving=serving)
