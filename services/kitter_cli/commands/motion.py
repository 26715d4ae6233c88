"""`kitter motion`: plan paths, and work the arm of the running cell."""

from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, progress_bar

app = typer.Typer(help="Plan paths and work the arm.", no_args_is_help=True)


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
