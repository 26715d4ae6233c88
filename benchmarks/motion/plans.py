"""`kitter motion plan` beside plain OMPL on MotionBenchMaker's problems, with every path judged by MuJoCo."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import typer
from ompl import util

from benchmarks.motion.peer import Scene

KITTER = str(Path(sys.executable).with_name("kitter"))
TUNED_ON = 25
"""The planner's settings were chosen on this many problems from the top of each file."""


def main(data: Path, peer_step_rad: float = 0.05, peer_seconds: float = 5, first: int = 100) -> None:
    """DATA holds the problems (*.jsonl), one URDF file and one SRDF file."""
    util.noOutputHandler()
    urdf, srdf, rows = next(data.glob("*.urdf")), next(data.glob("*.srdf")), []
    for path in sorted(data.glob("*.jsonl")):
        command = [KITTER, "motion", "plan", path, "--robot", urdf, "--pairs", srdf, "--json"]
        answers = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
        for index, (line, answer) in enumerate(zip(path.read_text().splitlines()[:first], answers, strict=False)):
            problem = json.loads(line)
            scene = Scene(urdf, srdf, problem["obstacles"])
            if scene.free(problem["start"]) and scene.free(problem["goal"]):
                peer = scene.plan(problem["start"], problem["goal"], peer_step_rad, peer_seconds)
                for planner, result in (("kitter", json.loads(answer)), ("plain OMPL", peer)):
                    collides = bool(result["path"]) and scene.collides(result["path"])
                    rows.append(result | {"planner": planner, "file": path.stem, "index": index, "collides": collides})
    groups = {"all": rows, "not tuned on": [row for row in rows if row["index"] >= TUNED_ON]}
    groups |= {name: [row for row in rows if row["file"] == name] for name in sorted({row["file"] for row in rows})}
    for name, group in groups.items():
        for planner in ("kitter", "plain OMPL"):
            if own := [row for row in group if row["planner"] == planner]:
                print(json.dumps({"problems": name, "planner": planner} | _summary(own)))


def _summary(rows: list[dict]) -> dict:
    paths = [row["path"] for row in rows if row["path"]]
    median_ms, p95_ms, most_ms = np.percentile([row["ms"] for row in rows], [50, 95, 100]).round(1).tolist()
    return {
        "free_ends": len(rows),
        "solved": len(paths),
        "colliding": sum(row["collides"] for row in rows),
        "median_ms": median_ms,
        "p95_ms": p95_ms,
        "most_ms": most_ms,
        "median_length_rad": round(np.median([np.linalg.norm(np.diff(p, axis=0), axis=1).sum() for p in paths]), 1),
    }


if __name__ == "__main__":
    typer.run(main)
