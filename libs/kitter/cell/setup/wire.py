"""Convert a layout and its versions to and from their protobuf messages."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import ValidationError

from kitter.cell.camera import Optics
from kitter.cell.file import Cell
from kitter.cell.setup.changes import changes, merged
from kitter.cell.setup.layout import Layout, refusal
from kitter.cell.setup.present import Setup
from kitter.cell.setup.versions import Version
from kitter.errors import BadInput
from kitter.files.names import check_text
from kitter.v1 import layout_pb2 as pb
from kitter.v1 import setup_pb2

MOST_THINGS = 200
_KINDS = {"bin": pb.PLACE_KIND_BIN, "slot": pb.PLACE_KIND_SLOT, "fixture": pb.PLACE_KIND_FIXTURE}
_KIND_NAMES = {value: name for name, value in _KINDS.items()}

_Named = TypeVar("_Named", pb.Place, pb.Box, pb.CameraCalibration)


def to_message(layout: Layout) -> pb.Layout:
    return pb.Layout(
        places=[
            pb.Place(name=name, kind=_KINDS[place.kind], **place.model_dump(exclude={"kind"}))
            for name, place in layout.places.items()
        ],
        operator_zone=pb.Box(**layout.operator_zone.model_dump()) if layout.operator_zone else None,
        obstacles=[pb.Box(name=name, **box.model_dump()) for name, box in layout.obstacles.items()],
        home_rad=layout.home_rad,
        cameras=[optics_message(name, optics) for name, optics in layout.cameras.items()],
    )


def check_size(message: pb.Layout) -> None:
    if max(len(message.places), len(message.obstacles), len(message.cameras)) > MOST_THINGS:
        raise BadInput(f"a set-up has at most {MOST_THINGS} places, and as many obstacles")


def from_message(message: pb.Layout) -> Layout:
    check_size(message)
    fields = {
        "places": {name: _place(place) for name, place in _by_name("place", message.places).items()},
        "operator_zone": _extent(message.operator_zone) if message.HasField("operator_zone") else None,
        "obstacles": {name: _extent(box) for name, box in _by_name("obstacle", message.obstacles).items()},
        "home_rad": tuple(message.home_rad) or None,
        "cameras": {name: optics_of(each) for name, each in _by_name("camera", message.cameras).items()},
    }
    try:
        return Layout.model_validate(fields)
    except ValidationError as error:
        raise refusal(error) from error


def optics_message(name: str, optics: Optics) -> pb.CameraCalibration:
    lens = optics.model_dump(exclude={"base_tform_camera"})
    return pb.CameraCalibration(name=name, **lens, **optics.base_tform_camera.model_dump())


def optics_of(message: pb.CameraCalibration) -> Optics:
    lens = {key: tuple(getattr(message, key)) for key in ("size_px", "focal_px", "centre_px", "distortion")}
    pose = {"translation_m": tuple(message.translation_m), "quaternion_xyzw": tuple(message.quaternion_xyzw)}
    try:
        return Optics.model_validate({**lens, "base_tform_camera": pose})
    except ValidationError as error:
        raise BadInput(f"the camera {message.name!r}: {refusal(error)}") from error


def version_message(version: Version, before: Version | None) -> setup_pb2.SetupVersion:
    changed = changes(before.layout, version.layout) if before else []
    message = setup_pb2.SetupVersion(number=version.number, author=version.author, note=version.note, changes=changed)
    message.saved.FromDatetime(version.saved)
    return message


def setup_message(setup: Setup) -> setup_pb2.Setup:
    return setup_pb2.Setup(
        version=setup.version,
        layout=to_message(setup.layout),
        undecided=_file_change(setup) if setup.undecided else None,
        fixed=[setup_pb2.FixedSetting(label=label, value=value) for label, value in _fixed(setup.cell).items()],
        has_robot=setup.cell.has_robot,
    )


def choices(setup: setup_pb2.Setup) -> dict[str, tuple[pb.Layout, str]]:
    """The usual ends of an undecided set-up, each with the layout to save and its note."""
    return {
        "both": (setup.undecided.merged, "Took the cell file's changes in"),
        "file": (setup.layout, "Took the cell file as it is"),
        "saved": (setup.undecided.saved, "Kept the set-up, and passed over the cell file's changes"),
    }


def _file_change(setup: Setup) -> setup_pb2.CellFileChange:
    saved, was, now = setup.newest.layout, setup.newest.basis, setup.basis
    both, disputed = merged(was.layout, saved, now.layout)
    arm = ["Changed the robot: its model, calibration, tool, payload or margin"] * (was.arm_sha256 != now.arm_sha256)
    return setup_pb2.CellFileChange(
        id=setup.undecided,
        in_file=[*arm, *changes(was.layout, now.layout)],
        in_setup=changes(was.layout, saved),
        in_both=disputed,
        saved=to_message(saved),
        merged=to_message(both),
    )


def _fixed(cell: Cell) -> dict[str, str]:
    robot = cell.robot
    if not cell.has_robot:
        return {"Robot": "None; a person fetches the parts"}
    return {
        "Robot": f"{robot.model.replace('ur', 'UR')} at {robot.address}",
        "Serial number": robot.serial or "Not given",
        "Risk assessment": robot.risk_assessment or "Not given",
        "Speed limit": f"{1000 * robot.tool_speed_m_s:g} mm/s",
        "Force limit": f"{robot.max_force_n:g} N",
        "Payload": f"{robot.payload_kg:g} kg",
        "Gap to obstacles": f"{1000 * robot.margin_m:g} mm",
    }


def _by_name(kind: str, messages: Iterable[_Named]) -> dict[str, _Named]:
    named = [(message.name.strip(), message) for message in messages]
    for name, count in Counter(name for name, _ in named).items():
        check_text(f"{kind}'s name", name)
        if not name:
            raise BadInput(f"every {kind} needs a name")
        if count > 1:
            raise BadInput(f"{count} {kind}s have the name {name!r}")
    return dict(named)


def _extent(message: pb.Place | pb.Box) -> dict[str, Any]:
    return {"centre_m": tuple(message.centre_m), "size_m": tuple(message.size_m)}


def _place(message: pb.Place) -> dict[str, Any]:
    check_text("part's id", message.part)
    cup = {"parts": message.cup.parts, "size_m": tuple(message.cup.size_m), "mass_kg": message.cup.mass_kg}
    return _extent(message) | {
        "kind": _KIND_NAMES.get(message.kind, "unspecified"),
        "camera": message.camera,
        "part": message.part.strip() or None,
        "cup": cup if message.HasField("cup") else None,
        "walled": message.walled,
    }
