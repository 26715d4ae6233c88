from datetime import UTC

import pytest
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

from kitter.errors import BadInput
from kitter.recordings import stretches
from kitter.recordings.file import RecordingWriter, read_packed, read_recording
from kitter.recordings.replay import replay
from kitter.recordings.selection import Selection, position_before, select
from kitter.v1.events_pb2 import Picks, Prediction
from kitter.v1.inference_pb2 import Candidate, Ranking, RankResponse
from kitter.v1.recipe_pb2 import PartCount
from support.commands import kitter_json
from support.paper_bench import PaperBench, recipe_of

GEAR = PartCount(part="gear", count=1)


@pytest.fixture
def log():
    bench = PaperBench()
    recipe = recipe_of(("a", {"a": 1}, []), ("gap", None, ["a"]), spare={"gear": 1, "seal": 1})
    for serial in ("U1", "U2"):
        bench.start(recipe, serial=serial, predictions=[Prediction(step="gap", suggestion=GEAR, probability=0.8)])
        bench.say(picks=Picks(step="gap", parts=[GEAR]))
        for part in ("a", "gear"):
            bench.take(part)
            bench.install(**{part: 1})
    return bench.log


def written(path, events):
    with path.open("wb") as file:
        writer = RecordingWriter(file)
        for event in events:
            writer.add_event(event)
        writer.finish()
    return path


def first(log, kind):
    return next(event for event in log if event.HasField(kind))


def test_a_recording_opens_without_kitter_and_replays_alike(log, tmp_path):
    path = written(tmp_path / "run.mcap", log)
    with path.open("rb") as file:
        decoded = make_reader(file, decoder_factories=[DecoderFactory()]).iter_decoded_messages()
        assert [entry.decoded_message.position for entry in decoded] == [event.position for event in log]
    result = kitter_json("replay", path)
    assert (result["events"], result["decisions"], result["differences"]) == (len(log), 16, [])


def test_a_changed_decision_is_found(log, tmp_path):
    request = first(log, "part_requested")
    request.part_requested.target = "slot-3"
    differences = kitter_json("replay", written(tmp_path / "run.mcap", log), code=1)["differences"]
    assert differences[0]["position"] == request.position
    assert "slot-3" in differences[0]["recorded"]
    assert "slot-1" in differences[0]["replayed"]


@pytest.mark.parametrize("lost", [None, "part_requested", "unit_finished"])
def test_stretches_on_several_cores_find_what_one_pass_does(log, tmp_path, monkeypatch, lost):
    if lost:
        log.remove(first(log, lost))
    monkeypatch.setattr(stretches, "STRETCH_EVENTS", 1)
    packed = read_packed(written(tmp_path / "run.mcap", reversed(log)))
    with stretches.replaying(packed, None, None) as finish:
        result = finish((shown := []).append)
    assert (result, len(shown), bool(result.differences)) == (replay(log), 3, bool(lost))


def test_a_missing_event_is_found(log):
    log.remove(first(log, "step_completed"))
    assert "gap" in replay(log).differences[0].recorded


@pytest.mark.parametrize(("answer", "differs"), [("gear", False), ("seal", True)])
def test_another_model_differs_only_where_it_suggests_another_part(log, answer, differs):
    response = RankResponse(rankings=[Ranking(candidates=[Candidate(name=answer, probability=0.99)])])
    differences = replay(log, lambda question: response).differences
    assert any("probably uses seal" in each.replayed for each in differences) == differs == bool(differences)


async def test_a_selection_starts_at_its_units_start_so_that_it_replays(log):
    async def selected(**selection):
        async def stream(events):
            for event in events:
                yield event

        starts = stream(event for event in log if event.HasField("unit_started"))
        skipped.append(await position_before(starts, Selection(**selection)))
        return [event async for event in select(stream(log[skipped[-1] :]), Selection(**selection))]

    skipped = []
    second = await selected(serial="U2")
    assert (second[0].unit_started.serial, second[-1].unit_finished.serial) == ("U2", "U2")
    assert replay(second).differences == []
    assert await selected(since=second[4].wall_time.ToDatetime(UTC)) == second
    assert await selected(until=log[2].wall_time.ToDatetime(UTC)) == log[:3]
    assert skipped == [second[0].position - 1, second[0].position - 1, 0]
    log[1].wall_time.seconds += 3600
    assert await selected(until=log[2].wall_time.ToDatetime(UTC)) == log[:3]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"text" * 9])
def test_a_damaged_recording_is_refused(log, tmp_path, damage):
    path = written(tmp_path / "run.mcap", log)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BadInput, match="not a whole MCAP file"):
        read_recording(path)
