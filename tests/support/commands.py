"""Run the `kitter` command as a user does."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

KITTER = str(Path(sys.executable).with_name("kitter"))


def kitter(*arguments, code=0, typed=None):
    result = subprocess.run([KITTER, *map(str, arguments)], input=typed, capture_output=True, text=True)
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == code, result.stderr + result.stdout
    return result


def kitter_json(*arguments, code=0):
    return json.loads(kitter(*arguments, "--json", code=code).stdout)


def eventually(condition, within_s=60):
    """The limit only ends a test that would hang; it is no claim about speed."""
    deadline_s = time.monotonic() + within_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "the condition never held"
        time.sleep(0.1)
    return result


@contextmanager
def demo_in_background(folder, *arguments):
    """Yields the process once the cell is ready, and the file of what it says."""
    said = folder / "said.txt"
    with (
        said.open("w") as errors,
        subprocess.Popen(
            [KITTER, "demo", "--json", *map(str, arguments)], stdout=subprocess.PIPE, stderr=errors
        ) as demo,
    ):
        try:
            eventually(lambda: "is ready" in said.read_text() or demo.poll() is not None, within_s=120)
            assert demo.poll() is None, said.read_text()
            yield demo, said
        finally:
            demo.terminate()
