"""Cell set-up: where things are, the camera's calibration, the arm's poses, and whether each product can be built."""

from kitter_console.engineer.setup import page

__all__ = ["page"]
