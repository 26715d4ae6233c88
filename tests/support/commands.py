"""Run the `kitter` command as a user does."""

import json
import subprocess
import sys
import time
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
