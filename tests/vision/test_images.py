"""A picture reads the same however it was saved, and a bad one is refused by name."""

import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.vision.images import read_image

PICTURE = cv2.resize(np.random.default_rng(0).integers(30, 256, (3, 4, 3), np.uint8), (64, 48))
GREY = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)
OPAQUE = np.dstack([PICTURE, np.full_like(GREY, 255)])


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(
    ("saved", "expected"),
    [(PICTURE, PICTURE), (GREY, np.dstack([GREY] * 3)), (OPAQUE, PICTURE)],
    ids=["colour", "grey", "alpha"],
)
@pytest.mark.parametrize("white", [255, 65535])
def test_depths_and_channels(saved, expected, white, suffix, tmp_path):
    cv2.imwrite(str(path := tmp_path / f"a{suffix}"), saved if white == 255 else saved.astype(np.uint16) * 257)
    assert np.array_equal(read_image(path), expected)


@pytest.mark.parametrize("saved", [PICTURE, GREY], ids=["colour", "grey"])
def test_twelve_bits_in_sixteen(saved, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), saved.astype(np.uint16) * 16)
    assert np.abs(read_image(tmp_path / "a.png") - np.atleast_3d(saved).astype(int)).max() <= 1


def test_what_is_transparent_is_white(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.dstack([PICTURE, np.zeros_like(GREY)]))
    assert read_image(tmp_path / "a.png").min() == 255


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize(("orientation", "quarter_turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_photo_is_turned_upright(orientation, quarter_turns, suffix, tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(np.rot90(PICTURE[..., ::-1], quarter_turns)).save(path := tmp_path / f"a{suffix}", exif=exif)
    assert np.abs(read_image(path) - PICTURE.astype(int)).mean() < 5


def png_that_claims(width, height):
    png = bytearray(cv2.imencode(".png", PICTURE)[1])
    png[16:24] = struct.pack(">II", width, height)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    return png


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "No such file"),
        (b"", "not a picture"),
        (b"part,x,y\n", "not a picture"),
        (cv2.imencode(".jpg", PICTURE)[1].tobytes()[:-200], "a damaged picture"),
        (png_that_claims(10_000, 10_000), "too large"),
        (png_that_claims(100_000, 100_000), "too large"),
        (png_that_claims(1_000_000, 2), "too large"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(contents, cause, tmp_path):
    if contents is not None:
        (tmp_path / "a.jpg").write_bytes(contents)
    with pytest.raises(BadInput, match=rf"a\.jpg: {cause}"):
        read_image(tmp_path / "a.jpg")


@given(
    st.sampled_from([".jpg", ".png", ".tif", ".bmp", ".webp"]), st.floats(0, 1, exclude_max=True), st.binary(max_size=4)
)
def test_any_damage_gives_a_picture_or_a_message(tmp_path_factory, suffix, where, garbage):
    contents, path = bytearray(cv2.imencode(suffix, PICTURE)[1]), tmp_path_factory.mktemp("damaged") / "a"
    start = int(where**3 * len(contents))
    contents[start : start + len(garbage) if garbage else None] = garbage
    path.write_bytes(contents)
    try:
        outcome = read_image(path).shape[2] == 3
    except BadInput as error:
        outcome = str(error).startswith(str(path))
    assert outcome
