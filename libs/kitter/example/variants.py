"""The gearbox's family: every combination of a few design choices. Half are for training, and half stay unseen."""

import random
import zlib
from collections import Counter
from collections.abc import Collection
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from kitter.recipes.file import read_recipe
from kitter.recipes.model import Part, Recipe, Step

EXAMPLE_FOLDER = Path(__file__).parent

_OTHER_PARTS = {
    "roller-bearing": Part(name="Roller bearing", quantity=1, size_mm=(50, 50, 18), mass_g=140),
    "helical-gear": Part(name="Helical gear", quantity=1, size_mm=(60, 60, 20), mass_g=290),
    "blanking-plug": Part(name="Blanking plug", quantity=1, size_mm=(30, 26, 16), mass_g=45),
    "oil-seal": Part(name="Oil seal", quantity=1, size_mm=(36, 36, 10), mass_g=10, fragile=True),
}
_FIT_SEAL = Step(
    id="fit-oil-seal",
    text="Drive the oil seal over the output shaft",
    after=("fit-cover",),
    parts={"oil-seal": 1},
    tools=("seal driver",),
    operation="press",
    evidence="fixture",
)


class _Design(NamedTuple):
    bearing: str
    gear: str
    plug: str
    studs: int
    sealed: bool
    sight_glass: bool

    @property
    def product(self) -> str:
        options = f"{'s' * self.sealed}{'g' * self.sight_glass}"
        return f"gearbox-{self.bearing[0]}{self.gear[0]}{self.plug[1]}{self.studs}{options}"

    @property
    def for_training(self) -> bool:
        return zlib.crc32(self.product.encode()) % 2 == 0


_DESIGNS = [
    _Design(*choices)
    for choices in product(
        ("ball-bearing", "roller-bearing"),
        ("spur-gear", "helical-gear"),
        ("breather-plug", "blanking-plug"),
        (8, 6, 4),
        (False, True),
        (True, False),
    )
][1:]  # The first is the gearbox itself.


@cache
def gearbox() -> Recipe:
    return read_recipe(EXAMPLE_FOLDER / "gearbox.yaml")


def all_parts() -> dict[str, Part]:
    """Every kind of part in the family."""
    return gearbox().parts | _OTHER_PARTS


def training_variants() -> list[Recipe]:
    """The recipes that the example's link model learns from."""
    return [gearbox(), *(_recipe(design) for design in _DESIGNS if design.for_training)]


def unseen_variants(seed: int, count: int) -> list[Recipe]:
    """Complete recipes that the example's link model never saw. They repeat only once all have been used."""
    designs = [design for design in _DESIGNS if not design.for_training]
    random.Random(seed).shuffle(designs)
    return [_recipe(designs[index % len(designs)]) for index in range(count)]


def demo_variant() -> tuple[Recipe, Recipe]:
    """An unseen variant with a helical gear: as it is really built, and as released, without that gear's step."""
    design = next(design for design in _DESIGNS if not design.for_training and design.gear == "helical-gear")
    complete = _recipe(design)
    return complete, withhold_picks(complete, {"fit-gear"})


def withhold_picks(recipe: Recipe, steps: Collection[str]) -> Recipe:
    """`recipe` without saying which parts those steps use."""
    kept = tuple(step.model_copy(update={"parts": None}) if step.id in steps else step for step in recipe.steps)
    return recipe.model_copy(update={"steps": kept})


def _recipe(design: _Design) -> Recipe:
    swaps = {"ball-bearing": design.bearing, "spur-gear": design.gear, "breather-plug": design.plug}
    steps = []
    used: Counter[str] = Counter()
    for step in [*gearbox().steps, *[_FIT_SEAL] * design.sealed]:
        if step.id == "fit-sight-glass-cover" and not design.sight_glass:
            continue
        parts = {swaps.get(part, part): design.studs if n > 1 else n for part, n in (step.parts or {}).items()}
        steps.append(step.model_copy(update={"parts": parts}))
        used.update(parts)
    bill = {part: all_parts()[part].model_copy(update={"quantity": count}) for part, count in used.items()}
    return Recipe(product=design.product, family="gearbox", parts=bill, steps=tuple(steps))
