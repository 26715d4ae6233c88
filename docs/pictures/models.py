"""Draw the page of the models, once the gate has refused one link model and passed another."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from kitter.upgrades.folders import model_folder
from kitter.v1.archive_pb2 import INTENT_SWAP, OfferModelRequest
from support.console import console, sees
from support.history import log_unit, shuffled_model, twin_model
from support.services import running


async def main(folder: Path) -> None:
    models = [model_folder(shuffled_model(folder / "shuffled")), model_folder(twin_model(folder / "twin"))]
    async with running(folder / "home", "archive", "console") as runtime:
        await log_unit(runtime, "U1")
        for model in models:
            pieces = (
                OfferModelRequest(file=name, piece=each, intent=INTENT_SWAP) for name, each in model.files().items()
            )
            await runtime.client.archive.OfferModel(pieces)
        async with console(runtime, "/models") as tab:
            await tab.get_by_role("tab", name="Links").click()
            await sees(tab, "Earlier comparisons")
            await tab.get_by_role("heading", name="Models").click()
            await tab.wait_for_timeout(1000)
            await tab.screenshot(path=Path(__file__).with_name("console-models.png"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
