"""Run one command, and print its seconds and its peak memory [MB].

It is a small process of its own, since Linux starts a child's peak at its parent's size. As `library`, it runs the
command's function within itself, after a warm-up on a small input: so Python's start and the imports do not count.
"""

import json
import os
import resource
import subprocess
import sys
import time
from contextlib import chdir, redirect_stdout
from glob import glob
from pathlib import Path


def as_command(line: str) -> tuple[float, int]:
    started_s = time.monotonic()
    if code := subprocess.run(line, shell=True, stdout=subprocess.DEVNULL).returncode:
        sys.exit(f"it ended with {code}")
    return time.monotonic() - started_s, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss


def as_library(line: str, warm_up: str) -> tuple[float, int]:
    import typer

    from kitter_cli.main import app

    commands = typer.main.get_group(app)
    for folder in (warm_up, Path.cwd()):
        with chdir(folder), Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
            arguments = [each for word in line.split() for each in sorted(glob(word)) or [word]]  # noqa: PTH207
            started_s = time.monotonic()
            if commands(arguments, standalone_mode=False):
                sys.exit(f"{line} failed")
    status = dict(row.split(":", 1) for row in Path("/proc/self/status").read_text().splitlines())
    return time.monotonic() - started_s, int(status["VmHWM"].split()[0])


if __name__ == "__main__":
    seconds, peak_kib = {"command": as_command, "library": as_library}[sys.argv[1]](*sys.argv[2:])
    print(json.dumps([seconds, peak_kib * 1024 / 1e6]))
