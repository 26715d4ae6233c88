"""The calibration board, clamped to the gripper so that it faces up while the tool points down."""

import numpy as np

from kitter.calibration.board import SQUARES, Board
from kitter.simulation.drawing.meshes import Look, faceted, slab
from kitter.simulation.items import Array, Item, Shape

BOARD = Shape("calibration board")
_TOOL_TFORM_BOARD = np.array([[1, 0, 0, 0.17], [0, -1, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]])
_DOTS_A_SQUARE = 25


def board_at(base_tform_tool: Array) -> Item:
    return Item(BOARD, base_tform_tool @ _TOOL_TFORM_BOARD)


def board_look() -> Look:
    """Each run of black in the pattern is a thin strip on a white plate."""
    step_m, black = Board().square_m / _DOTS_A_SQUARE, Board().pattern(_DOTS_A_SQUARE) == 0
    rows, columns = np.nonzero(np.diff(np.pad(black, ((0, 0), (1, 1)))))
    corners = [
        [(left, -row), (left, -row - 1), (right, -row - 1), (left, -row), (right, -row - 1), (right, -row)]
        for row, left, right in zip(rows[::2], columns[::2], columns[1::2], strict=True)
    ]
    flat_m = np.reshape(corners, (-1, 3, 2)) * step_m + np.multiply(SQUARES, (-0.5, 0.5)) * Board().square_m
    ink = faceted(np.dstack([flat_m, np.full(flat_m.shape[:2], 0.0002)]))
    return [((1, 1, 1), slab(0.28, 0.21, -0.003, 0, 0.002)), ((0.05, 0.05, 0.05), ink)]
