"""What the demo and the trial build. Each gives the recipes as really built, and as released to the cell."""

import math
import random
from pathlib import Path

from kitter.errors import BadInput
from kitter.example import all_parts, demo_variant, gearbox, unseen_variants, withhold_picks
from kitter.home import Home
from kitter.recipes.file import read_recipe
from kitter.recipes.model import Recipe
from kitter.settings import Settings
from kitter.simulation.items import is_stl, shape_of, shapes_of
from kitter_cli.recipe_store import released_recipe

_LEAST_SUBTASKS_A_UNIT = 10
_MOST_VARIANTS = 40
_LONGEST_PATH = 200


def demo_recipes(settings: Settings, recipe_file: Path | None) -> tuple[list[Recipe], list[Recipe]]:
    """The user's recipe; or a variant with a part to predict, and then the newest release of the gearbox."""
    if recipe_file:
        return _own_product(read_recipe(recipe_file), recipe_file.parent, str(recipe_file))
    home = Home(settings.home)
    home.require("simulated")
    built, releases = _own_product(released_recipe(home, gearbox().product), Path(), "the released gearbox")
    if any(shape.own for shape in shapes_of(built).values()):
        return built, releases  # The variant's parts of the same names are other parts.
    variant, with_gap = demo_variant()
    return [variant, *built, *built], [with_gap, *releases]


def as_built(recipe_file: Path) -> Recipe:
    return _own_product(read_recipe(recipe_file), recipe_file.parent, str(recipe_file))[0][0]


def trial_recipes(seed: int, subtasks: int, withhold: float) -> tuple[list[Recipe], list[Recipe]]:
    if math.isnan(withhold):
        raise BadInput("--withhold must be a share from 0 to 1")
    variants = unseen_variants(seed, min(math.ceil(subtasks / _LEAST_SUBTASKS_A_UNIT), _MOST_VARIANTS))
    picks = [(recipe.product, step.id) for recipe in variants for step in recipe.steps]
    withheld = random.Random(seed).sample(picks, round(withhold * len(picks)))
    releases = [
        withhold_picks(recipe, {step for product, step in withheld if product == recipe.product}) for recipe in variants
    ]
    return variants, releases


def _own_product(recipe: Recipe, folder: Path, place: str) -> tuple[list[Recipe], list[Recipe]]:
    """The cell is told each part's size and mass as the simulator makes it. STL files are named from `folder`."""
    built, released = {}, {}
    for name, part in recipe.parts.items():
        stl_file = str((folder / part.shape).absolute()) if part.shape and is_stl(part.shape) else None
        if stl_file and len(stl_file) > _LONGEST_PATH:
            raise BadInput(f"{place}: the path of {part.shape} has over {_LONGEST_PATH} characters; move the recipe")
        try:
            shape = shape_of(name, part.model_copy(update={"shape": stl_file or part.shape}))
        except BadInput as error:
            raise BadInput(f"{place}: the shape of {name!r}: {error}") from error
        kind, size_m, mass_kg, _ = shape.form
        made = {"size_mm": tuple(round(1000 * side_m, 3) for side_m in size_m), "mass_g": round(1000 * mass_kg, 3)}
        released[name] = part.model_copy(update=made | ({} if shape.own else {"fragile": all_parts()[name].fragile}))
        built[name] = released[name].model_copy(update={"shape": kind} if shape.own else {})
    return [_completed(recipe.model_copy(update={"parts": built}), place)], [
        recipe.model_copy(update={"parts": released})
    ]


def _completed(recipe: Recipe, place: str) -> Recipe:
    """The simulated operator has to know each step's parts: a gap gets what the gearbox's step of that id would use."""
    left = recipe.parts_left()
    gaps = [step for step in recipe.steps if step.parts is None]
    variants = [gearbox(), *unseen_variants(0, _MOST_VARIANTS)]
    usual = {
        gap.id: sorted(left.keys() & {p for v in variants for s in v.steps if s.id == gap.id for p in s.parts or ()})
        for gap in gaps
    }
    if len(gaps) == 1:
        parts = {gaps[0].id: dict(left)}
    elif not left or all(len(kinds) == 1 for kinds in usual.values()):
        sharers = [kind for kinds in usual.values() for kind in kinds]
        parts = {gap: {kind: left[kind] // sharers.count(kind) for kind in kinds} for gap, kinds in usual.items()}
    else:
        names = ", ".join(gap.id for gap in gaps)
        raise BadInput(f"{place}: the simulated operator cannot tell which parts go with {names}; give their parts")
    steps = [step.model_copy(update={"parts": parts[step.id]}) if step.id in parts else step for step in recipe.steps]
    return recipe.model_copy(update={"steps": tuple(steps)})
