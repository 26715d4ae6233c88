"""A fixed camera and its calibration."""

from pydantic import PositiveFloat, PositiveInt

from kitter.cell.places import Vector3
from kitter.files.documents import Document


class Transform(Document):
    translation_m: Vector3
    quaternion_xyzw: tuple[float, float, float, float]


class Camera(Document):
    """A pinhole camera. Its frame is OpenCV's: x right, y down, z forward."""

    source: str
    """What OpenCV opens: a URL or a device."""
    size_px: tuple[PositiveInt, PositiveInt]
    """Width and height."""
    focal_px: tuple[PositiveFloat, PositiveFloat]
    centre_px: tuple[float, float]
    base_tform_camera: Transform
    """The hand-eye transform."""
