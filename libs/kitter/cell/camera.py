"""A fixed camera and its calibration."""

import math
from pathlib import Path

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from kitter.cell.places import Vector3
from kitter.files.documents import Document

Quaternion = tuple[float, float, float, float]


class Transform(Document):
    translation_m: Vector3
    quaternion_xyzw: Quaternion

    @field_validator("quaternion_xyzw")
    @classmethod
    def _is_a_rotation(cls, quaternion: Quaternion) -> Quaternion:
        if abs((length := math.hypot(*quaternion)) - 1) > 0.01:
            raise ValueError(f"a rotation's quaternion has length 1, not {length:.3g}")
        return quaternion


class Optics(Document):
    """A pinhole camera's calibration. Its frame is OpenCV's: x right, y down, z forward."""

    size_px: tuple[PositiveInt, PositiveInt]
    """Width and height."""
    focal_px: tuple[PositiveFloat, PositiveFloat]
    centre_px: tuple[float, float]
    """The middle of the top left pixel is (0, 0)."""
    distortion: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)
    """OpenCV's k1, k2, p1, p2 and k3."""
    base_tform_camera: Transform
    """The hand-eye transform."""


class Camera(Optics):
    source: str
    """A URL (RTSP, or MJPEG over HTTP), a USB camera's device or number, or a video file."""
    frame_rate_hz: PositiveFloat = 30.0
    """How many frames it sends in a second of the cell's clock."""
    latency_s: NonNegativeFloat = 0.1
    """By how much a frame's exposure may precede the arrival of the frame before it."""

    @property
    def optics(self) -> Optics:
        return Optics(**{key: getattr(self, key) for key in Optics.model_fields})

    @property
    def is_recording(self) -> bool:
        return "://" not in self.source and Path(self.source).is_file()
