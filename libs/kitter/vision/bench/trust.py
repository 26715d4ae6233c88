"""Whether a camera's frames can be trusted, judged against a reference frame that is kept."""

from collections.abc import Sequence

from kitter.errors import Refused
from kitter.v1.observations_pb2 import Unseen
from kitter.vision.bench.background import Background
from kitter.vision.bench.change import coarse
from kitter.vision.bench.landmarks import Condition, Landmarks, is_dark
from kitter.vision.bench.memory import Memory, Reference
from kitter.vision.images import Image, Mask
from kitter.vision.withholding import ADVICE

_FRAMES_TO_LATCH = 3
"""A knock that shakes one or two frames moves nothing."""


class Trust:
    def __init__(self, memory: Memory | None, surfaces: Sequence[Mask], tolerance_px: float) -> None:
        self._memory = memory
        self._surfaces = surfaces
        self._tolerance_px = tolerance_px
        self._known: tuple[Reference, Landmarks] | None = None
        self._shifted_frames = 0
        self._condition = Condition(Unseen.UNSEEN_CAMERA_LOST)
        self.background: Background | None = None
        """None until there is a reference."""
        if memory and (reference := memory.reference()):
            self._use(reference)

    def learn(self, image: Image, covered: Mask) -> None:
        self._use(Reference(image, covered))
        self._keep(moved=False)

    def forget(self) -> None:
        self._known = self.background = None

    def fault(self, image: Image) -> "Unseen.ValueType":
        if self._known is None:
            return Unseen.UNSEEN_CAMERA_DARK if is_dark(image) else Unseen.UNSEEN_UNSPECIFIED
        reference, landmarks = self._known
        self._condition = landmarks.examine(image)
        shifted = self._condition.shift_px > self._tolerance_px
        self._shifted_frames = self._shifted_frames + 1 if shifted else 0
        if self._shifted_frames >= _FRAMES_TO_LATCH and not reference.moved:
            self._keep(moved=True)
        return Unseen.UNSEEN_CAMERA_MOVED if shifted or reference.moved else self._condition.fault

    def check(self) -> float:
        """Trust a camera again if its last frame lay where the reference does. Returns how far from there [px]."""
        fault, shift_px = self._condition
        if fault or self._known is None:
            raise Refused(ADVICE.get(fault, "the bench has not been still for long enough to be learned"))
        if shift_px > self._tolerance_px:
            raise Refused(
                f"the picture lies {shift_px:.1f} pixels from where it was, and {self._tolerance_px:.1f} are allowed; "
                "put the camera back, or calibrate it"
            )
        self._keep(moved=False)
        return shift_px

    def _use(self, reference: Reference) -> None:
        self._known = reference, Landmarks(reference.image, reference.covered)
        self._condition, self._shifted_frames = Condition(), 0
        self.background = Background(coarse(reference.image), reference.covered, self._surfaces)

    def _keep(self, *, moved: bool) -> None:
        assert self._known is not None
        self._known = self._known[0]._replace(moved=moved), self._known[1]
        if self._memory:
            self._memory.keep_reference(self._known[0])
