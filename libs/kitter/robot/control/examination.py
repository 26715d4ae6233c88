"""Examine a robot against its cell file. It only reads, so it may run beside the robot's owner."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import closing

from kitter.cell.robot import Robot
from kitter.robot.control import fitness
from kitter.robot.control.dashboard import identify
from kitter.robot.control.gripper import Gripper, GripperSocket
from kitter.robot.control.link import open_link
from kitter.robot.faults import Halted


async def examine_robot(robot: Robot) -> AsyncIterator[tuple[str, bool, str]]:
    """Each check's name, whether it passed, and what was found."""
    try:
        identity = await identify(robot.address)
        async with open_link(robot.address) as link:
            reading = await link.read()
    except Halted as cause:
        yield "robot link", False, str(cause)
        return
    yield "robot link", True, f"{robot.address} answers, with software {identity.software}"
    calibration = robot.calibration or "the nominal kinematics"
    for check, problem, all_is_well in (
        ("robot model", fitness.another_robot(identity, robot), f"{identity.model}, serial number {identity.serial}"),
        ("remote", fitness.local_mode(identity), "it takes commands from the network"),
        ("safety mode", fitness.safety_stop(reading), fitness.SAFE_MODES.get(reading.safety, "")),
        ("power", fitness.power_off(reading), f"running, with the speed slider at {reading.slider:.0%}"),
        ("calibration", fitness.other_kinematics(reading, robot), f"in this pose it agrees with {calibration}"),
    ):
        yield check, problem is None, str(problem or all_is_well)
    with closing(GripperSocket(robot.address)) as socket:
        try:
            active = await Gripper(socket.ask, lambda: asyncio.sleep(0.01)).is_active()
        except Halted as cause:
            yield "gripper", False, str(cause)
        else:
            yield "gripper", True, "active" if active else "it answers; resuming will activate it"
