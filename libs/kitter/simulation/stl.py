"""Read a part's surface from an STL file, binary or text."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kitter.errors import BadInput

MAX_MB = 50
_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


@cache
def read_stl(path: Path) -> NDArray[np.float64]:
    """Triangles of shape (n, 3, 3) in the file's own unit, laid flat: longest along x, and shortest along z."""
    try:
        if path.stat().st_size > MAX_MB * 1_000_000:
            raise BadInput(f"{path}: larger than the limit of {MAX_MB} MB; export a coarser mesh")
        triangles = _triangles(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise BadInput(f"{path}: not an STL file, or cut short") from error
    if not len(triangles) or not np.isfinite(triangles).all() or not np.ptp(triangles, axis=(0, 1)).all():
        raise BadInput(f"{path}: holds no solid; it is not an STL file, is cut short, or is flat")
    turn = np.eye(3)[np.argsort(-np.ptp(triangles, axis=(0, 1)), kind="stable")]
    turn[0] *= np.linalg.det(turn)  # A mirror image would be inside out.
    triangles = triangles @ turn.T
    return np.asarray(triangles - triangles.min(axis=(0, 1)))


def _triangles(contents: bytes) -> NDArray[np.float64]:
    facets = int.from_bytes(contents[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    # A binary file may begin with "solid" too, so only its length tells the two kinds apart.
    if 0 < facets <= (len(contents) - _HEADER_BYTES) // _FACET.itemsize:
        return np.frombuffer(contents, _FACET, facets, _HEADER_BYTES)["corners"].astype(float)
    if b"endsolid" not in contents.lower():
        raise ValueError
    return np.array(re.findall(rb"(?i)vertex\s+(\S+)\s+(\S+)\s+(\S+)", contents), float).reshape(-1, 3, 3)
