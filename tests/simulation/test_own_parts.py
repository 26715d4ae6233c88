"""A user's own parts: from an STL file, a simple shape or a default one."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.installation import install_line
from kitter.recipes.model import Part, Recipe, Step
from kitter.settings import Settings
from kitter.simulation.drawing.meshes import joined, ring, slab
from kitter.simulation.drawing.parts import looks_of
from kitter.simulation.items import SIMPLE_SHAPES, Shape, shape_of, shapes_of
from kitter.simulation.lessons import fingerprint
from kitter_cli.scenarios import demo_recipes
from support.commands import kitter

RECIPE = """
product: valve
parts:
  body: {name: Body, quantity: 1, shape: body.stl}
  knob: {name: Knob, quantity: 1}
steps:
  - {id: all, text: Fit them, parts: {body: 1, knob: 1}}
"""


def part(**fields):
    return Part(name="Part", quantity=1, **fields)


def binary_stl(mesh):
    facets = (struct.pack("<12fH", 0, 0, 0, *corners, 0) for corners in mesh.corners.reshape(-1, 9))
    return b"solid".ljust(80) + struct.pack("<I", len(mesh.corners) // 3) + b"".join(facets)


def text_stl(mesh):
    return "\r\n".join(["SOLID a", *(f" VERTEX {x:e} {y:e} {z:e}" for x, y, z in mesh.corners), "ENDSOLID"]).encode()


def drawn_size_m(shape):
    return np.ptp(joined([mesh for _, mesh in looks_of([shape])[shape]]).corners, axis=0)


@given(st.sampled_from([None, "Disc", "amorphous", *SIMPLE_SHAPES]), st.none() | st.tuples(*[st.floats(8, 90)] * 3))
def test_a_part_is_drawn_at_its_size(shape, size_mm):
    made = shape_of("spacer", part(shape=shape, size_mm=size_mm))
    assert drawn_size_m(made) == pytest.approx(np.divide(size_mm, 1000) if size_mm else made.size_m)


def test_default_parts_all_differ_and_an_example_name_may_be_reused():
    parts = {f"part-{number}": part() for number in range(23)} | {"cover": part(size_mm=(30, 20, 8)), "nut": part()}
    shapes = shapes_of([Recipe(product="many", parts=parts, steps=())])
    looks = looks_of(shapes.values())
    assert shapes.pop("nut") == Shape("nut")
    assert len({looks[shape][0][0] for shape in shapes.values()}) == 24


@pytest.mark.parametrize("encode", [binary_stl, text_stl])
@pytest.mark.parametrize(
    ("mesh", "size_mm", "symmetry"),
    [(slab(10, 50, 5, 35, 1), (50, 30, 10), 2), (ring(20, 8, 0, 6).along((0, 1, 0)), (40, 40, 6), 0)],
)
def test_an_stl_file_beside_the_recipe_is_laid_flat(encode, mesh, size_mm, symmetry, tmp_path):
    (tmp_path / "body.stl").write_bytes(encode(mesh))
    (tmp_path / "valve.yaml").write_text(RECIPE)
    (built,), (released,) = demo_recipes(Settings(), tmp_path / "valve.yaml")
    body = shapes_of([built])["body"]
    assert (released.parts["body"].size_mm, released.parts["body"].shape, body.symmetry) == (
        size_mm,
        "body.stl",
        symmetry,
    )
    assert drawn_size_m(body) == pytest.approx(np.divide(size_mm, 1000))


@pytest.mark.parametrize("contents", [None, b"", b"a drawing", binary_stl(slab(9, 9, 0, 9, 1))[:-60]], ids=range(4))
def test_a_bad_stl_file_is_named(contents, tmp_path):
    if contents is not None:
        (tmp_path / "body.stl").write_bytes(contents)
    (tmp_path / "valve.yaml").write_text(RECIPE)
    with pytest.raises(BadInput, match=r"valve\.yaml: the shape of 'body': .*body\.stl: "):
        demo_recipes(Settings(), tmp_path / "valve.yaml")


def test_parts_are_taught_again_only_if_their_looks_change():
    def recipe(text, **fields):
        return Recipe(product="a", parts={"knob": part(**fields)}, steps=(Step(id="a", text=text, parts={"knob": 1}),))

    assert (
        fingerprint([recipe("Fit")])
        == fingerprint([recipe("Press")])
        != fingerprint([recipe("Fit", size_mm=(20, 20, 9))])
    )


def test_without_torch_the_message_gives_the_line_that_installs_it(tmp_path, monkeypatch):
    (tmp_path / "valve.yaml").write_text(RECIPE.replace("body.stl", "box"))
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError(name='torch')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    result = kitter("demo", "--recipe", tmp_path / "valve.yaml", "--headless", code=1)
    assert install_line("train") in result.stderr
