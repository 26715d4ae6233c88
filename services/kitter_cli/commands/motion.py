"""`kitter motion`: plan paths, and work the arm of the running cell."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kitter.errors import BadInput, Refused, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, progress_bar, tell

if TYPE_CHECKING:
    from kitter.v1.motion_pb2 import GetRobotResponse, Pose, RecordedPlace

app = typer.Typer(help="Plan paths and work the arm.", no_args_is_help=True)

_MOVE_WITHIN_S = 180.0


@app.command()
def plan(
    problems: Annotated[Path, typer.Argument(metavar="PROBLEMS.jsonl")],
    robot: Annotated[
        Path | None, typer.Option(metavar="FILE.urdf", help="A robot of spheres, in place of kitter's UR5.")
    ] = None,
    pairs: Annotated[Path | None, typer.Option(metavar="FILE.srdf", help="Its links that may touch.")] = None,
    margin: Annotated[float, typer.Option(metavar="METRES", help="The gap to keep from every obstacle.")] = 0,
    seconds: Annotated[float, typer.Option(help="How long to search for one path.")] = 5,
    as_json: JsonOption = False,
) -> None:
    """Find a collision-free path for each problem. It needs no cell, and moves nothing."""
    if pairs and not robot:
        raise BadInput("--pairs names the links of a URDF file; give that file with --robot")
    if not 0 <= margin <= 1:
        raise BadInput(f"--margin is in metres, from 0 to 1, not {margin:g}")
    if not 0 < seconds <= 3600:
        raise BadInput(f"--seconds must be above 0 and at most 3600, not {seconds:g}")
    with needing_extra("motion"):
        from kitter.robot.collision import plain_ur5
        from kitter.robot.paths.problems import Solver, read_problems
        from kitter.robot.paths.urdf import read_arm

    arm = read_arm(robot, pairs) if robot else plain_ur5()
    asked = read_problems(problems, joints=len(arm.low_rad))
    with progress_bar("problems", len(asked)) as show:
        solver, answers = Solver(arm, margin, seconds), []
        for problem in asked:
            answers.append(solver.solve(problem))
            show(len(answers))
    for number, (path_rad, reason, took_s) in enumerate(answers, start=1):
        if as_json:
            found = {"path": None, "reason": reason} if path_rad is None else {"path": path_rad.tolist()}
            print_json(found | {"ms": round(1000 * took_s, 3)})
        else:
            found_text = f"no path: {reason}" if path_rad is None else f"{len(path_rad)} waypoints"
            print_result(f"{number:4} {1000 * took_s:8.1f} ms  {found_text}")


@app.command()
def show(as_json: JsonOption = False) -> None:
    """Say what the robot is doing, or why it is held."""
    from google.protobuf.json_format import MessageToDict

    robot = _robot()
    if as_json:
        print_json(MessageToDict(robot, preserving_proto_field_name=True, always_print_fields_with_no_presence=True))
        return
    print_result(f"Held: {robot.hold_reason}" if robot.hold_id else robot.activity)
    if robot.HasField("arm"):
        print_result(f"joints_rad: {[round(angle_rad, 4) for angle_rad in robot.arm.joints_rad]}")
        print_result(f"tool_m: {_position(robot.base_tform_tool)}\nspeed slider: {robot.speed_slider:.0%}")


@app.command()
def stop() -> None:
    """Stop the arm and hold it. This is no emergency stop."""
    from kitter.client import Client
    from kitter.v1.motion_pb2 import StopRequest

    with Client.local() as cell:
        cell.motion.Stop(StopRequest())
    print_result("The robot is held.")


@app.command()
def resume() -> None:
    """Show why the robot is held, and on your word let it move."""
    from kitter.client import Client
    from kitter.v1.motion_pb2 import ResumeRequest

    hold_id = _confirmed_hold("The arm may move at once. Resume?")
    with Client.local() as cell:
        cell.motion.Resume(ResumeRequest(hold_id=hold_id), timeout=30)
    print_result("The robot is resumed.")


@app.command("open")
def open_gripper() -> None:
    """Open the fingers of a held robot, once you have hold of what is in them."""
    from kitter.client import Client
    from kitter.v1.motion_pb2 import OpenGripperRequest

    hold_id = _confirmed_hold("Whatever the gripper holds will drop. Open it?")
    with Client.local() as cell:
        cell.motion.OpenGripper(OpenGripperRequest(hold_id=hold_id))
    print_result("The gripper is open.")


@app.command()
def park() -> None:
    """Refill mode: finish the delivery under way, go home, and stay held."""
    from kitter.client import Client
    from kitter.v1.motion_pb2 import ParkRequest

    tell("Parking…")
    with Client.local() as cell:
        cell.motion.Park(ParkRequest(), timeout=_MOVE_WITHIN_S)
    print_result(f"Held: {_robot().hold_reason}")


@app.command()
def go(
    place: Annotated[str, typer.Argument(help="A recorded place, or home.")],
    speed: Annotated[float, typer.Option(min=0.01, max=1, help="The share of the speed limit, to a place.")] = 0.25,
) -> None:
    """Take the empty gripper above a recorded place, where it stays, or home."""
    from kitter.client import Client
    from kitter.v1.motion_pb2 import HomeRequest, MoveToRequest

    epoch = _robot().epoch
    tell("Moving… Ctrl-C brakes.")
    with Client.local() as cell:
        if place == "home":
            cell.motion.Home(HomeRequest(epoch=epoch), timeout=_MOVE_WITHIN_S)
        else:
            cell.motion.MoveTo(MoveToRequest(epoch=epoch, place=place, speed_share=speed), timeout=_MOVE_WITHIN_S)
    print_result(f"tool_m: {_position(_robot().base_tform_tool)}")


@app.command()
def record(
    name: str,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an earlier record of that name.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Give a name to the pose in which the arm stands."""
    from kitter.client import Client
    from kitter.v1.motion_pb2 import RecordPlaceRequest

    with Client.local() as cell:
        _print_place(cell.motion.RecordPlace(RecordPlaceRequest(name=name, replace=replace)).place, as_json)


@app.command()
def places(as_json: JsonOption = False) -> None:
    """List the recorded places."""
    from kitter.client import Client
    from kitter.v1.motion_pb2 import ListPlacesRequest

    with Client.local() as cell:
        for place in cell.motion.ListPlaces(ListPlacesRequest()).places:
            _print_place(place, as_json)


def _robot() -> "GetRobotResponse":
    from kitter.client import Client
    from kitter.v1.motion_pb2 import GetRobotRequest

    with Client.local() as cell:
        return cell.motion.GetRobot(GetRobotRequest())


def _confirmed_hold(question: str) -> str:
    """The id of the hold that the person has read."""
    if not (robot := _robot()).hold_id:
        raise Refused("The robot is not held.")
    typer.confirm(f"Held: {robot.hold_reason}\n{question}", abort=True, err=True)
    return robot.hold_id


def _print_place(place: "RecordedPlace", as_json: bool) -> None:
    centre_m = _position(place.base_tform_tool)
    if as_json:
        print_json({"name": place.name, "centre_m": centre_m, "joints_rad": list(place.joints_rad)})
    else:
        print_result(f"{place.name}: {{centre_m: {centre_m}}}")


def _position(pose: "Pose") -> list[float]:
    return [round(length_m, 4) + 0.0 for length_m in pose.translation_m]
