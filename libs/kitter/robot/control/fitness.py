"""What keeps a robot from being driven. Each check gives its cause and cure, or None."""

import numpy as np
from scipy.spatial.transform import Rotation

from kitter.cell.robot import Robot
from kitter.robot.control.dashboard import Identity
from kitter.robot.control.link import Reading
from kitter.robot.faults import Halted
from kitter.v1.moves_pb2 import FAULT_LOCAL_MODE, FAULT_POWER_OFF, FAULT_SAFETY_STOP, FAULT_WRONG_ROBOT

SAFE_MODES = {1: "normal", 2: "reduced"}
_SAFETY_STOPS = {
    3: "a protective stop. Clear the arm's way, unlock it on the pendant",
    5: "a safeguard stop. Close the guard, reset it",
    **dict.fromkeys((6, 7), "an emergency stop. Release the button, switch the arm on at the pendant"),
}
_RUNNING = 7
_AGREED_M, _AGREED_RAD = 0.0005, 0.002


def safety_stop(reading: Reading) -> Halted | None:
    if reading.safety in SAFE_MODES:
        return None
    stop = _SAFETY_STOPS.get(reading.safety, f"a safety stop (mode {reading.safety}). Clear it on the pendant")
    return Halted(FAULT_SAFETY_STOP, f"The controller has made {stop}, then resume.")


def power_off(reading: Reading) -> Halted | None:
    if reading.mode == _RUNNING:
        return None
    return Halted(FAULT_POWER_OFF, "The arm is not running. Switch it on and release its brakes, then resume.")


def local_mode(identity: Identity) -> Halted | None:
    if identity.remote:
        return None
    return Halted(FAULT_LOCAL_MODE, "The pendant is in local mode. Switch it to remote control, then resume.")


def another_robot(identity: Identity, robot: Robot) -> Halted | None:
    if not identity.model:
        cause = f"runs software {identity.software}, which is too old to say which robot it is. Update it"
    elif identity.model != robot.model:
        cause = f"is a {identity.model}, and the cell file says {robot.model}"
    elif robot.serial not in (None, identity.serial):
        cause = f"has the serial number {identity.serial}, and the cell file says {robot.serial}"
    else:
        return None
    return Halted(FAULT_WRONG_ROBOT, f"The robot at {robot.address} {cause}.")


def other_kinematics(reading: Reading, robot: Robot) -> Halted | None:
    """The controller works out its tool's pose from its own calibration, so the two must come to the same."""
    pose = robot.kinematics.tool_pose(reading.joints_rad)
    off_m = np.linalg.norm(pose[:3, 3] - reading.tool_pose[:3])
    off_rad = (Rotation.from_matrix(pose[:3, :3]).inv() * Rotation.from_rotvec(reading.tool_pose[3:])).magnitude()
    if off_m < _AGREED_M and off_rad < _AGREED_RAD:
        return None
    return Halted(
        FAULT_WRONG_ROBOT,
        f"The controller puts the tool {1000 * off_m:.1f} mm and {np.degrees(off_rad):.2f}° from where the cell file "
        f"does. Check that `calibration` is this arm's own, and that the pendant's TCP is 0, 0, "
        f"{1000 * robot.tool_length_m:g} mm.",
    )
