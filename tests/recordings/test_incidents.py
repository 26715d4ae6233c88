import pytest

from kitter.files.documents import to_yaml
from kitter.recordings.file import FRAMES_TOPIC, RecordingWriter
from kitter.recordings.replay import replay
from kitter.v1 import moves_pb2
from kitter.v1.events_pb2 import Picks, Prediction
from kitter.v1.inference_pb2 import Candidate, Ranking, RankResponse
from kitter.v1.recipe_pb2 import PartCount
from support.commands import kitter, kitter_json
from support.paper_bench import PaperBench, recipe_of

FRAME = "f" * 64
STEPS = (("first", {"a": 1}, []), ("second", {"b": 1}, ["first"]))


def written(path, bench):
    with path.open("wb") as file:
        writer = RecordingWriter(file)
        for event in bench.log:
            writer.add_event(event)
        writer.add_picture(FRAMES_TOPIC, FRAME, b"what the camera saw", 0)
        writer.finish()
    return path


def test_a_wrong_detection_is_traced_to_its_frame(tmp_path):
    bench = PaperBench().start(recipe_of(*STEPS))
    bench.take("a")
    bench.fixture["a"] = 1
    (phantom := bench.observed()).frame_sha256.append(FRAME)
    bench.publish(observed=phantom)
    bench.say(undo="first")
    (incident,) = kitter_json("replay", written(tmp_path / "run.mcap", bench), "--frames", tmp_path / "frames")[
        "incidents"
    ]
    assert (incident["serial"], incident["what"], incident["frames"]) == ("U1", "Undid first", [FRAME])
    assert incident["causes"][0].endswith("Completed first: seen on the fixture")
    assert (tmp_path / "frames" / f"{FRAME}.jpg").read_bytes() == b"what the camera saw"


def test_a_dropped_part_is_traced_to_its_request_and_the_state_before_it_is_shown(tmp_path):
    bench = PaperBench(instant_robot=False).start(recipe_of(*STEPS))
    request = bench.log[-1]
    bench.end(moves_pb2.OUTCOME_FAILED, fault=moves_pb2.FAULT_PART_DROPPED, detail="It fell.")
    (incident,) = kitter_json("replay", path := written(tmp_path / "run.mcap", bench))["incidents"]
    assert "FAULT_PART_DROPPED" in incident["what"]
    assert incident["causes"][0].startswith(f"{request.position}: Fetching a to slot-")

    stopped = kitter_json("replay", path, "--at", request.position)
    assert (stopped["incidents"], stopped["state"]["bench"]["request"]["part"]) == ([], "a")
    assert "picks: a (from the recipe)" in kitter("replay", path, "--at", request.position).stdout
    assert "it holds 1 to" in kitter("replay", path, "--at", 999, code=2).stderr


@pytest.mark.parametrize(("logged", "replayed", "judgment"), [("seal", "gear", "better"), ("gear", "seal", "worse")])
def test_another_models_suggestion_is_judged_by_what_went_in(logged, replayed, judgment):
    suggestion = Prediction(step="gap", suggestion=PartCount(part=logged, count=1), probability=0.8)
    bench = PaperBench().start(recipe_of(("gap", None, []), spare={"gear": 1, "seal": 1}), predictions=[suggestion])
    bench.say(picks=Picks(step="gap", parts=[PartCount(part="gear", count=1)]))
    bench.take("gear")
    bench.install(gear=1)
    response = RankResponse(rankings=[Ranking(candidates=[Candidate(name=replayed, probability=0.99)])])
    assert replay(bench.log, lambda _: response).differences[0].judgment == judgment


@pytest.mark.parametrize(
    "other", [(("second", {"b": 1}, []), ("first", {"a": 1}, ["second"])), (("new", {"b": 1, "c": 1}, []),)]
)
def test_a_recipe_that_fetches_in_another_order_than_the_operators_is_worse(tmp_path, other):
    bench = PaperBench().start(recipe_of(*STEPS))
    for part in "ab":
        bench.take(part)
        bench.install(**{part: 1})
    (tmp_path / "other.yaml").write_text(to_yaml(recipe_of(*other)))
    result = kitter_json("replay", written(tmp_path / "run.mcap", bench), "--recipe", tmp_path / "other.yaml", code=1)
    first = result["differences"][0]
    assert (first["replayed"][:10], first["judgment"]) == ("Fetching b", "worse")
