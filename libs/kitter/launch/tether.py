"""Start a program that the kernel kills when its parent ends, even by `kill -9`."""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1


def tethered(*command: str) -> list[str]:
    """The command line that runs `command` so. Start it from the main thread: the tether is to the starting thread."""
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), *command]


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() == int(sys.argv[1]):  # Otherwise the parent ended before the tether was in place.
        os.execv(sys.argv[2], sys.argv[2:])
