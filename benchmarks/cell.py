"""Measure the headless demo: how soon the cell is ready, the memory of all its processes, and its score."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import typer

KITTER = str(Path(sys.executable).with_name("kitter"))


def main(seed: int = 0, units: int = 3) -> None:
    with tempfile.TemporaryDirectory() as folder:
        said, recording = Path(folder, "said.txt"), f"{folder}/run.mcap"
        command = [KITTER, "demo", "--headless", "--json", f"--units={units}", f"--seed={seed}", "--record", recording]
        environment = os.environ | {"KITTER_HOME": f"{folder}/home"}
        started_s, ready_s, peak_bytes = time.monotonic(), 0.0, 0
        with (
            said.open("w") as errors,
            subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors) as demo,
        ):
            while demo.poll() is None:
                if not ready_s and "is ready" in said.read_text():
                    ready_s = time.monotonic() - started_s
                peak_bytes = max(peak_bytes, _resident_bytes(demo.pid))
                time.sleep(1 if ready_s else 0.1)
            if demo.returncode:
                sys.exit(said.read_text())
            score = json.loads(demo.communicate()[0])
        run_s = time.monotonic() - started_s
        replay = json.loads(subprocess.run([KITTER, "replay", recording, "--json"], stdout=subprocess.PIPE).stdout)
    figures = {"ready_s": round(ready_s, 1), "run_s": round(run_s), "peak_mb": round(peak_bytes / 1e6)}
    print(json.dumps(figures | score | replay, indent=2))


def _resident_bytes(pid: int) -> int:
    """Counts shared pages once for each process, which overstates the total."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        launcher = psutil.Process(pid)
        for process in (launcher, *launcher.children(recursive=True)):
            total += process.memory_info().rss
    return total


if __name__ == "__main__":
    typer.run(main)
