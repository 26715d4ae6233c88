import asyncio
import hashlib
from contextlib import aclosing

import numpy as np
import pytest

from kitter.errors import NotFound, Unavailable
from kitter.files.documents import to_yaml
from kitter.launch.launcher import launch
from kitter.robot.kinematics import pointing_down
from kitter.settings import Settings
from kitter.simulation.items import Item, Shape, level_pose
from kitter.simulation.layout import CAMERA
from kitter.simulation.snapshot import Person
from kitter.v1.motion_pb2 import Arm
from kitter.v1.observations_pb2 import Unseen
from kitter.v1.perception_pb2 import GetPictureRequest, GetSceneRequest, Picture, Scene, Zone
from kitter.vision.images import from_jpeg
from kitter.vision.recount import Recount
from support.commands import kitter, kitter_json


@pytest.fixture
def settings(cell, mjpeg, tmp_path):
    camera = cell.cameras[CAMERA].model_copy(update={"source": mjpeg.source, "frame_rate_hz": mjpeg.frame_rate_hz})
    cell_file = tmp_path / "cell.yaml"
    cell_file.write_text(to_yaml(cell.model_copy(update={"cameras": {CAMERA: camera}, "frame_max_age_s": 2.0})))
    return Settings(home=tmp_path / "home", cell_file=cell_file)


async def logged(events, counts):
    """The next Observed in which the second slot has these counts; None stands for hidden."""
    async with asyncio.timeout(30):
        async for event in events:
            slot = event.observed.places["slot-2"]
            if (dict(slot.counts) if slot.visible else None) == counts:
                return event.observed
    raise AssertionError("the log ended")


async def live_slot(runtime):
    return (await runtime.client.perception.GetScene(GetSceneRequest())).scene.places["slot-2"]


async def test_a_part_a_hand_and_the_arm_come_and_go(cell, settings, mjpeg, photograph):
    x_m, y_m, _ = cell.places["slot-2"].centre_m
    shaft = Item(Shape("input-shaft"), level_pose(x_m + 0.01, y_m - 0.015, 0, 0.5))
    empty, filled = photograph(cell), photograph(cell, [shaft])
    reached_into = photograph(cell, [shaft], person=Person(hand_m=(x_m, y_m, 0.04)))
    mjpeg.picture = lambda: empty
    async with launch(settings, ["perception"]) as runtime, aclosing(runtime.log.follow()) as events:
        assert (await logged(events, {})).places.keys() == cell.places.keys()

        mjpeg.picture = lambda: filled
        observed = await logged(events, {"input-shaft": 1})
        (sha256,) = observed.frame_sha256
        assert hashlib.sha256((runtime.home.frames / f"{sha256}.jpg").read_bytes()).hexdigest() == sha256
        recount = Recount(settings.detector_model, cell)
        stored = (runtime.home.frames / f"{sha256}.jpg").read_bytes()
        assert recount.counts(observed.camera, stored)["slot-2"] == {"input-shaft": 1}
        video = await (await runtime.live.watch("video", Picture)).next()
        assert from_jpeg(video.jpeg).shape[1] <= 640
        scenes = await runtime.live.watch("scene", Scene)
        (found,) = (await scenes.next()).places["slot-2"].detections
        assert (found.x_m, found.y_m) == pytest.approx((x_m + 0.01, y_m - 0.015), abs=0.0025)
        assert found.yaw_rad == pytest.approx(0.5, abs=0.08)

        for _ in range(3):
            await scenes.next()
        assert (await runtime.log.last()).observed == observed, "an unchanged bench was logged again"

        picture = await runtime.client.perception.GetPicture(GetPictureRequest())
        assert from_jpeg(picture.jpeg).shape == filled.shape

        mjpeg.picture = lambda: reached_into
        await logged(events, None)
        assert (await live_slot(runtime)).zone == Zone.ZONE_HAND
        mjpeg.picture = lambda: empty
        await logged(events, {})

        joints_rad = cell.robot.kinematics.nearest(pointing_down(x_m, y_m, 0.1, 0), cell.robot.home_rad)
        await runtime.live.publish("arm", Arm(time_s=runtime.clock.now_s(), joints_rad=joints_rad))
        under_the_arm = photograph(cell, joints_rad=joints_rad)
        mjpeg.picture = lambda: under_the_arm
        assert (await logged(events, None)).places["slot-2"].unseen == Unseen.UNSEEN_ARM
        assert (await live_slot(runtime)).zone == Zone.ZONE_CLEAR


async def test_a_camera_that_is_late_frozen_or_lost_shows_nothing_and_recovers(cell, settings, mjpeg, photograph):
    empty = photograph(cell)
    mjpeg.picture, mjpeg.unplugged = lambda: empty, True
    async with launch(settings, ["perception"]) as runtime, aclosing(runtime.log.follow()) as events:
        with pytest.raises(Unavailable, match="no camera has given a frame"):
            await live_slot(runtime)
        with pytest.raises(NotFound, match="did you mean 'overhead'"):
            await runtime.client.perception.GetPicture(GetPictureRequest(camera="overhaed"))
        mjpeg.unplugged = False
        await logged(events, {})
        for fault, why in (("frozen", Unseen.UNSEEN_CAMERA_FROZEN), ("unplugged", Unseen.UNSEEN_CAMERA_LOST)):
            setattr(mjpeg, fault, True)
            assert (await logged(events, None)).places["slot-2"].unseen == why
            slot = await live_slot(runtime)
            assert (slot.visible, slot.zone) == (False, Zone.ZONE_UNSPECIFIED)
            setattr(mjpeg, fault, False)
            await logged(events, {})


async def test_a_camera_that_moved_is_withheld_until_it_is_checked(cell, settings, mjpeg, photograph, tmp_path):
    empty = photograph(cell)
    mjpeg.picture = lambda: empty
    async with launch(settings, ["perception"]) as runtime, aclosing(runtime.log.follow()) as events:
        await logged(events, {})
        mjpeg.picture = lambda: np.roll(empty, 8, axis=1)
        assert (await logged(events, None)).places["slot-2"].unseen == Unseen.UNSEEN_CAMERA_MOVED
        refusal = await asyncio.to_thread(kitter, "camera", "check", code=1)
        assert "put the camera back, or calibrate it" in refusal.stderr
        assert await asyncio.to_thread(kitter_json, "camera", "check", "--anew") == {"shift_px": 0}
        await logged(events, {})
        await asyncio.to_thread(kitter, "camera", "photo", tmp_path / "bench.jpg")
        assert from_jpeg((tmp_path / "bench.jpg").read_bytes()).shape == empty.shape
