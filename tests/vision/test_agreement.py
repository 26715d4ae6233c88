from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.v1.perception_pb2 import Detection, PlaceScene
from kitter.vision.agreement import Agreement, Change

HIDDEN = None


def play(frames):
    """For each frame's number of nuts: what is reported after it, and the kind of change."""
    agreement = Agreement(["slot"])
    for nuts in frames:
        scene = PlaceScene(
            visible=nuts is not HIDDEN,
            detections=[Detection(part="nut", sure=True)] * (nuts or 0) + [Detection(part="nut")],
        )
        change = agreement.update({"slot": scene})
        view = agreement.views["slot"]
        yield (view.counts.get("nut", 0) if view.visible else HIDDEN), change


def reported(*frames):
    return [nuts for nuts, _ in play(frames)]


def test_a_count_needs_two_frames():
    assert reported(1, 1, 2, 2) == [HIDDEN, 1, 1, 2]


def test_one_odd_frame_changes_nothing():
    assert reported(8, 8, 7, 8, 8) == [HIDDEN, 8, 8, 8, 8]


def test_a_place_is_hidden_at_once_and_needs_two_frames_to_return():
    assert reported(1, 1, HIDDEN, 1, 1) == [HIDDEN, 1, HIDDEN, HIDDEN, 1]


def test_a_count_that_frames_keep_contradicting_is_withdrawn():
    assert reported(1, 1, 7, 8, 7, 7) == [HIDDEN, 1, 1, HIDDEN, HIDDEN, 7]


def test_coming_back_into_view_is_a_change_of_count_only_if_the_count_differs():
    changes = [change for _, change in play([1, 1, HIDDEN, 1, 1, HIDDEN, 0, 0]) if change]
    assert changes == [Change.COUNT, Change.VISIBILITY, Change.VISIBILITY, Change.VISIBILITY, Change.COUNT]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([HIDDEN, 0, 1, 2]), max_size=20))
def test_reports_follow_the_last_two_frames(frames):
    before = HIDDEN
    for index, (nuts, change) in enumerate(play(frames)):
        last_two = [HIDDEN, *frames][index : index + 2]
        assert (change is not Change.NONE) == (nuts != before) or nuts is before is HIDDEN  # For another reason.
        if last_two[0] == last_two[1] or last_two[1] is HIDDEN:
            assert nuts == last_two[1]
        else:
            assert nuts is HIDDEN or (nuts == before and nuts in last_two)
        before = nuts
