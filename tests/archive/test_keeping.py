import asyncio
import os
import time

import pytest
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

from kitter.example import gearbox
from kitter.home import Home
from kitter.launch.launcher import launch
from kitter.recordings import kept
from kitter.recordings.file import read_attachments, read_frames
from kitter.recordings.setups import keep_setup, setups_between
from kitter.settings import Settings
from kitter.simulation.layout import simulated_cell
from kitter.v1.events_pb2 import Event, ProblemReported
from kitter.v1.graph_pb2 import GetUnitRequest
from kitter.v1.motion_pb2 import Arm
from kitter.v1.perception_pb2 import Picture
from kitter_archive.retention import Retention
from support.commands import kitter, kitter_json
from support.history import log_unit, store_frame
from support.services import running, until

DAY_S = 86_400


async def events_of(runtime):
    return [event async for event in runtime.log.history()]


async def test_a_recording_holds_the_setup_the_frames_and_the_seconds_around_a_problem(own_home, tmp_path):
    async with running(own_home, "archive") as runtime:
        await log_unit(runtime, "U1")
        for _ in range(3):
            await runtime.live.publish("arm", Arm(time_s=runtime.clock.now_s(), joints_rad=[0.5] * 6))
        await runtime.live.publish("video", Picture(camera="overhead", time_s=runtime.clock.now_s(), jpeg=b"video"))
        await runtime.bus.publish("kitter.cell.live.arm", b"\xff no reading")
        for text in ("It rattles", "Still"):
            problem = await runtime.log.publish(Event(problem_reported=ProblemReported(text=text)))
        await until(lambda: asyncio.to_thread(kept.clip_file(runtime.home, problem.position).exists))
        cell_file = runtime.settings.cell_file.read_bytes()
    kitter("record", "--out", path := tmp_path / "run.mcap")

    assert list(read_attachments(path).values()) == [cell_file]
    assert [jpeg for _, jpeg in read_frames(path)] == [b"U1 passing", b"U1 cited"]
    with path.open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        clip = list(reader.iter_decoded_messages(["/kitter/arm", "/kitter/video/overhead"]))
    assert [entry.schema.name for entry in clip] == [*["kitter.v1.Arm"] * 3, "foxglove.CompressedImage"]
    assert all(0 < problem.wall_time.ToNanoseconds() - entry.message.log_time < 7e9 for entry in clip)


async def test_a_backup_of_a_trimmed_cell_restores_whole_and_never_overwrites(own_home, tmp_path, monkeypatch):
    async with running(own_home, "graph", "archive") as runtime:
        units = [await log_unit(runtime, serial) for serial in ("U1", "U2", "U3")]
        starts = [event.position async for event in runtime.log.history(kind="unit_started")]
        await runtime.log.trim(before=starts[1])
        events = await events_of(runtime)
        await asyncio.to_thread(kitter, "backup", backup := tmp_path / "cell.tar")
    assert "is not empty" in kitter("restore", backup, code=1).stderr

    monkeypatch.setenv("KITTER_HOME", str(restored := tmp_path / "restored"))
    (tmp_path / "half.tar").write_bytes(backup.read_bytes()[:-12_000])
    assert "not a whole backup" in kitter("restore", tmp_path / "half.tar", code=2).stderr
    assert kitter_json("restore", backup)["events"] == len(events)
    async with launch(Settings(home=restored), ["graph"]) as runtime:
        assert await events_of(runtime) == events
        assert [
            (await runtime.client.graph.GetUnit(GetUnitRequest(serial=unit.serial))).unit for unit in units
        ] == units
        assert runtime.home.secret() == Home(own_home).secret()  # Or operators' pseudonyms would change.
        await log_unit(runtime, "U4")
    assert {b"U2 cited", b"U3 cited"} <= {path.read_bytes() for path in Home(restored).frames.glob("*.jpg")}


async def test_the_log_is_trimmed_only_at_a_units_start_that_the_graph_has_reached(own_home, monkeypatch):
    async def serials_after_a_trim(days_on):
        with monkeypatch.context() as patch:
            now_s = time.time()
            patch.setattr(time, "time", lambda: now_s + days_on * DAY_S)
            await Retention(runtime).trim()
        events = await events_of(runtime)
        assert events[0].HasField("unit_started")
        return [event.unit_started.serial for event in events if event.HasField("unit_started")]

    async with running(own_home, "graph") as runtime:
        units = [await log_unit(runtime, serial) for serial in ("U1", "U2")]
        (start,) = [event async for event in runtime.log.history(kind="unit_started")][1:]
        for serial in ("never finished", "under way"):
            start.unit_started.serial = serial
            await runtime.log.publish(Event(unit_started=start.unit_started))

        assert await serials_after_a_trim(29) == ["U1", "U2", "never finished", "under way"]
        assert await serials_after_a_trim(31) == ["never finished", "under way"]
        assert (await runtime.client.graph.GetUnit(GetUnitRequest(serial="U1"))).unit == units[0]
        assert {path.read_bytes() for path in runtime.home.frames.glob("*.jpg")} == {b"U1 cited", b"U2 cited"}


async def test_exporting_from_a_stopped_cell_trims_nothing(own_home, tmp_path, monkeypatch):
    async with running(own_home, "graph") as runtime:
        for serial in ("U1", "U2"):
            await log_unit(runtime, serial)
        events = await events_of(runtime)
    monkeypatch.setenv("KITTER_KEEP_DAYS", "1e-9")
    kitter("backup", tmp_path / "cell.tar")
    assert kitter_json("record", "--out", tmp_path / "run.mcap")["events"] == len(events)


def test_a_kept_setup_has_its_calibration_and_no_cameras_password(own_home, tmp_path):
    (home := Home(own_home)).create()
    (calibration := tmp_path / "ur5.yaml").write_text("the arm's own")
    cell = simulated_cell([gearbox()], "127.0.0.2", 1)
    camera = cell.cameras["overhead"].model_copy(update={"source": "rtsp://admin:p@ss@127.0.0.2/main?key=k"})
    robot = cell.robot.model_copy(update={"calibration": calibration})
    for position in (0, 7):
        keep_setup(home, position, cell.model_copy(update={"cameras": {"overhead": camera}, "robot": robot}))
    cell_file, copy = setups_between(home, 1, 20)
    assert "source: rtsp://127.0.0.2/main\n" in cell_file.read_text()
    assert f"calibration: {copy.name}" in cell_file.read_text().replace("'", "")
    assert copy.read_text() == "the arm's own"


@pytest.mark.parametrize(("most_bytes", "left"), [(40, "abcd"), (30, "acd"), (20, "cd"), (0, "d")])
def test_room_is_made_from_uncited_frames_first_and_never_from_the_last_hours(own_home, most_bytes, left):
    (home := Home(own_home)).create()
    for letter, age_days, is_cited in (("a", 3, True), ("b", 2, False), ("c", 1, True), ("d", 0, False)):
        sha256 = store_frame(home, 10 * letter.encode())
        os.utime(kept.frame_file(home, sha256), (0, time.time() - age_days * DAY_S))
        kept.cite(home, [sha256] * is_cited)
    kept.trim_pictures(home, time.time(), 30 * DAY_S, most_bytes)
    assert "".join(sorted({path.read_text()[0] for path in home.frames.rglob("*.jpg")})) == left
