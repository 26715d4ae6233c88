"""The bare bench as one camera sees it, and whatever is on it that is neither a known part nor the robot."""

from collections.abc import Iterable

import cv2
import numpy as np

from kitter.vision.bench.change import Coarse, changed, edges, gain_between, grown, solid
from kitter.vision.images import Mask

_ADAPTATION = 0.05
"""The share by which a frame's bare bench replaces the remembered one, so that daylight may wander."""
_WANDERING_LEVELS = 8
"""A larger step is no slow change of light, and is not learned."""
_GHOST_EDGES, _LEAST_GHOST_EDGE = 0.4, 0.06


class Background:
    def __init__(self, frame: Coarse, covered: Mask, surfaces: Iterable[Mask]) -> None:
        """Under what is `covered` in the frame, each of the `surfaces` is taken to look as it does elsewhere."""
        self._bench = frame.copy()
        self._unknown = covered.copy()
        for surface in surfaces:
            if (surface & ~covered).any():
                self._bench[surface & covered] = np.median(frame[surface & ~covered], axis=0)
                self._unknown &= ~surface

    def differences(self, frame: Coarse) -> Mask:
        return changed(frame, self._bench) & ~self._unknown

    def strangers(self, frame: Coarse, different: Mask, explained: Mask, unsettled: Mask) -> list[Mask]:
        """Each connected thing that is `different` and not `explained`. What is not `unsettled` is learned from."""
        count, labels = cv2.connectedComponents((solid(different & ~explained) & ~explained).view(np.uint8))
        as_before = frame / gain_between(frame, self._bench)
        things = []
        for thing in (labels == label for label in range(1, count)):
            if not (thing & unsettled).any() and self._is_ghost(thing, frame, explained):
                self._bench[grown(thing) & ~explained] = as_before[grown(thing) & ~explained]
            else:
                things.append(thing)
        bare = ~grown(different | explained | unsettled, 2)
        self._bench[bare & self._unknown] = as_before[bare & self._unknown]
        self._unknown &= ~bare
        bare &= cv2.inRange(as_before - self._bench, (-_WANDERING_LEVELS,) * 3, (_WANDERING_LEVELS,) * 3) > 0
        cv2.accumulateWeighted(np.minimum(as_before, 255), self._bench, _ADAPTATION, bare.view(np.uint8))
        return things

    def _is_ghost(self, thing: Mask, frame: Coarse, explained: Mask) -> bool:
        """Whether its outline is in the remembered bench and not in the frame: something was there, and has left."""
        outline = grown(thing) & grown(~thing, 2)
        sharper = ((edges(frame) - edges(self._bench)) * ~grown(explained))[outline]
        gained, lost = sharper.clip(min=0).mean(), -sharper.clip(max=0).mean()
        return bool(lost > _LEAST_GHOST_EDGE and gained < _GHOST_EDGES * lost)
