"""Turn the scenes of single frames into counts that can be logged."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import IntEnum

from kitter.v1.observations_pb2 import PlaceView, Unseen
from kitter.v1.perception_pb2 import PlaceScene


class Change(IntEnum):
    NONE = 0
    VISIBILITY = 1
    """A place was hidden, is hidden for another reason, or came back into view as it had been."""
    COUNT = 2


def sure_counts(scene: PlaceScene) -> dict[str, int]:
    return dict(Counter(found.part for found in scene.detections if found.sure))


def _view_of(scene: PlaceScene) -> PlaceView:
    if not scene.visible:
        return PlaceView(unseen=scene.unseen)
    return PlaceView(visible=True, counts=sure_counts(scene))


class Agreement:
    """A count stands once two frames in a row give it. A place is hidden as soon as one frame says so."""

    def __init__(self, places: Iterable[str]) -> None:
        self.views = {name: PlaceView() for name in places}
        self._frame_before = dict(self.views)
        self._last_visible = dict(self.views)

    def update(self, scenes: Mapping[str, PlaceScene]) -> Change:
        """Take in the places of one frame."""
        return max((self._update(name, scene) for name, scene in scenes.items()), default=Change.NONE)

    def _update(self, name: str, scene: PlaceScene) -> Change:
        view = _view_of(scene)
        before, self._frame_before[name] = self._frame_before[name], view
        if view.visible and view != before:
            if self.views[name] in (view, before):
                return Change.NONE  # One odd frame changes nothing.
            view = PlaceView(unseen=Unseen.UNSEEN_UNSURE)  # Two frames contradict the count, and each other.
        if view == self.views[name]:
            return Change.NONE
        self.views[name] = view
        if not view.visible or view == self._last_visible[name]:
            return Change.VISIBILITY
        self._last_visible[name] = view
        return Change.COUNT
