"""What the demo and the trial build. Each gives the recipes as really built, and as released to the cell."""

import math
import random
from pathlib import Path

from kitter.errors import BadInput, unknown_name
from kitter.example import all_parts, demo_variant, gearbox, unseen_variants, withhold_picks
from kitter.home import Home
from kitter.recipes.file import read_recipe
from kitter.recipes.model import Recipe
from kitter.settings import Settings
from kitter_cli.recipe_store import released_recipe

_LEAST_SUBTASKS_A_UNIT = 10
_MOST_VARIANTS = 40


def demo_recipes(settings: Settings, recipe_file: Path | None) -> tuple[list[Recipe], list[Recipe]]:
    """The user's recipe; or a variant with a part to predict, and then the newest release of the gearbox."""
    if recipe_file:
        recipe = _buildable(read_recipe(recipe_file), str(recipe_file))
        return [_completed(recipe, str(recipe_file))], [recipe]
    home = Home(settings.home)
    home.require("simulated")
    newest = _buildable(released_recipe(home, gearbox().product), "the released gearbox")
    variant, with_gap = demo_variant()
    built = _completed(newest, "the released gearbox")
    return [variant, built, built], [with_gap, newest]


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


def _buildable(recipe: Recipe, place: str) -> Recipe:
    """The simulator's parts have the example's sizes, whatever the recipe says."""
    known = all_parts()
    parts = {}
    for name, part in recipe.parts.items():
        if name not in known:
            raise BadInput(
                f"{place}: the simulator has an {unknown_name('part', name, known)}; it has {', '.join(known)}"
            )
        parts[name] = part.model_copy(update=known[name].model_dump(include={"size_mm", "mass_g", "fragile"}))
    return recipe.model_copy(update={"parts": parts})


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
