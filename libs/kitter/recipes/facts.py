"""A recipe as facts of the knowledge graph."""

from collections.abc import Iterator

from kitter.recipes.model import Recipe

PICKS = "picks"


def step_entity(product: str, step: str) -> str:
    """Steps belong to their product. Parts, tools, operations and kinds of step are shared between products."""
    return f"{product}/{step}"


def recipe_facts(recipe: Recipe) -> Iterator[tuple[str, str, str]]:
    """Yield each head, relation and tail that `recipe` asserts."""
    if recipe.family:
        yield recipe.product, "variant_of", f"family:{recipe.family}"
    for part in recipe.parts:
        yield recipe.product, "has_part", part
    for step in recipe.steps:
        entity = step_entity(recipe.product, step.id)
        yield recipe.product, "has_step", entity
        yield entity, "step_kind", f"kind:{step.id}"
        if step.operation:
            yield entity, "operation", f"operation:{step.operation}"
        for earlier in step.after:
            yield step_entity(recipe.product, earlier), "next_step", entity
        for tool in step.tools:
            yield entity, "uses_tool", f"tool:{tool}"
        for part in step.parts or {}:
            yield entity, PICKS, part
