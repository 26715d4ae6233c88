"""A part is taught in the browser, really and in miniature, and the gate lets its detector serve."""

import re

import cv2
import numpy as np
from playwright.async_api import expect

from kitter.settings import Settings
from kitter.simulation.samples import labelled_frames
from kitter.upgrades.folders import model_folder
from kitter.upgrades.shelf import Shelf
from kitter.v1 import teaching_pb2 as pb
from kitter.vision.detection.detector import Detector
from support.console import MARKUP, console, log_in, press, sees
from support.photos import NEW_PART, with_clips
from support.services import running


async def drag(tab, box_px, size_px):
    area = await tab.locator(".canvas").bounding_box()
    (left, top), (width, height) = np.reshape(box_px, (2, 2)) * area["width"] / size_px[0]
    await tab.mouse.move(area["x"] + left, area["y"] + top)
    await tab.mouse.down()
    await tab.mouse.move(area["x"] + left + width, area["y"] + top + height)
    await tab.mouse.up()


async def upload(tab, name, contents):
    await tab.locator("input[type=file]").set_input_files({"name": name, "mimeType": "image/png", "buffer": contents})


async def test_a_part_is_taught_served_and_reverted_and_the_old_parts_are_not_forgotten(own_home):
    random, (*benches, unseen) = np.random.default_rng(0), (each.image for each in labelled_frames(5, 6))
    size_px = unseen.shape[1::-1]
    async with running(own_home, "graph", "archive", "console") as runtime, console(runtime, "/teaching") as tab:
        await sees(tab, "No photos yet")
        await upload(tab, "notes.png", b"text")
        await sees(tab, "notes.png: not a picture")
        for number, bench in enumerate(benches, start=1):
            image, boxes = with_clips(bench, random)
            await upload(tab, "bench.png", cv2.imencode(".png", image)[1].tobytes())
            await expect(tab.locator(".thumb")).to_have_count(number)
            if number == 1:
                await tab.get_by_label("Part to mark").fill(MARKUP)
                await drag(tab, boxes[0], size_px)
                await expect(tab.locator(".marks")).to_contain_text(MARKUP)
                await press(tab, "Remove mark 1")
                await expect(tab.locator(".marked")).to_have_count(0)
                await tab.get_by_label("Part to mark").fill(NEW_PART)
            for box in boxes:
                await drag(tab, box, size_px)
            await expect(tab.locator(".marks .entry")).to_have_count(len(boxes))
        marks = (await runtime.client.archive.ListPhotos(pb.ListPhotosRequest())).photos[-1].marks
        assert np.allclose(sorted((m.left_px, m.top_px, m.width_px, m.height_px) for m in marks), boxes, atol=2)

        await tab.get_by_role("tab", name="Training").click()
        await press(tab, "Start training")
        await press(tab, "Cancel training")
        await sees(tab, "Training 1 was cancelled")
        await press(tab, "A quick try")
        await press(tab, "Start training")
        await expect(tab.get_by_text("Training 2 learned clip from 4 photos")).to_be_visible(timeout=400_000)
        await sees(tab, "On 1 photo that it never saw")
        await expect(tab.get_by_text(re.compile(r"clip: [1-4] sure"))).to_be_visible()
        await press(tab, "Offer it to the gate")
        await sees(tab, "Too little evidence")
        await press(tab, "Serve it all the same")
        await press(tab, "Serve it")
        await sees(tab, "The cell uses this detector now")

        shelf = Shelf.of(runtime.settings, "detector")
        old, new, taught = Detector(Settings().detector_model), Detector(shelf.serving()), shelf.choice().serving
        known = [found for found in old.detect(unseen).parts if found.sure]
        assert len(known) > 10
        assert [found for found in new.detect(unseen).parts if found.sure] == known
        assert NEW_PART in {found.look.part for found in new.detect(with_clips(unseen, random)[0]).parts}

        await tab.goto("/models")
        for text in (taught, "Finds 20 kinds", "Too little evidence", "Earlier comparisons"):
            await sees(tab, text)
        await press(tab, "Revert")
        await press(tab, "Go back")
        await sees(tab, f"{model_folder(Settings().detector_model).id} serves")
        await sees(tab, "A bin is counted exactly")
        await tab.get_by_role("tab", name="Habits").click()
        await sees(tab, "The built-in method")

        await log_in(runtime, tab, "operator")
        await tab.goto("/models")
        await press(tab, "Revert")
        await press(tab, "Go back")
        await sees(tab, "Only an engineer may do this")
        assert shelf.choice().serving == ""
