"""Draw the page for teaching a part, with the valve's parts taught from renders."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from kitter.example import EXAMPLE_FOLDER, gearbox
from kitter.recipes.file import read_recipe
from kitter.simulation.lessons import marks_in
from kitter.simulation.samples import labelled_frames
from kitter.v1 import teaching_pb2 as pb
from kitter.vision.images import to_jpeg
from support.console import console, sees
from support.services import running

VALVE = read_recipe(EXAMPLE_FOLDER / "valve.yaml")
PARTS = ("cap", "label")


async def main(home: Path) -> None:
    async def save(name: str) -> None:
        await tab.mouse.move(0, 0)
        await tab.wait_for_timeout(1500)
        await tab.screenshot(path=Path(__file__).with_name(name), quality=86)

    async with running(home, "graph", "archive", "console") as runtime, console(runtime, "/teaching") as tab:
        archive = runtime.client.archive
        for sample in labelled_frames(3, 10, [gearbox(), VALVE]):
            photo = (await archive.AddPhoto(iter([pb.AddPhotoRequest(piece=to_jpeg(sample.image))]))).photo
            await archive.MarkPhoto(pb.MarkPhotoRequest(id=photo.id, add=marks_in(sample, PARTS)))
        await tab.reload()
        await sees(tab, "In this photo")
        await save("console-teaching.jpg")
        await tab.get_by_role("tab", name="Training").click()
        await archive.StartTraining(pb.StartTrainingRequest(effort=0.3))
        await tab.get_by_text("What it finds").wait_for(timeout=600_000)
        await save("console-training.jpg")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
