"""A recipe as facts of the knowledge graph."""

from collections.abc import Iterator

from kitter.recipes.model import Recipe

PICKS, WORKS_ON, USES_TOOL, USES_MATERIAL = "picks", "works_on", "uses_tool", "uses_material"
STEP_KIND, OPERATION, NEXT_STEP = "step_kind", "operation", "next_step"
HAS_NAME, HAS_NUMBER = "has_name", "has_number"
PREFIXES = {
    USES_TOOL: "tool:",
    USES_MATERIAL: "material:",
    OPERATION: "operation:",
    HAS_NAME: "name:",
    HAS_NUMBER: "number:",
}
"""What the tails of these relations begin with, so that a tool never shares a name with a part."""


def step_entity(product: str, step: str) -> str:
    """Steps belong to their product. Parts, tools, operations and kinds of step are shared between products."""
    return f"{product}/{step}"


def recipe_facts(recipe: Recipe) -> Iterator[tuple[str, str, str]]:
    """Yield each head, relation and tail of `recipe` that a link model works with."""
    if recipe.family:
        yield recipe.product, "variant_of", f"family:{recipe.family}"
    for part in recipe.parts:
        yield recipe.product, "has_part", part
    for step in recipe.steps:
        entity = step_entity(recipe.product, step.id)
        yield recipe.product, "has_step", entity
        yield entity, STEP_KIND, f"kind:{step.id}"
        if step.operation:
            yield entity, OPERATION, f"operation:{step.operation}"
        for earlier in step.after:
            yield step_entity(recipe.product, earlier), NEXT_STEP, entity
        for tool in step.tools:
            yield entity, USES_TOOL, f"tool:{tool}"
        for part in step.parts or {}:
            yield entity, PICKS, part


def further_facts(recipe: Recipe) -> Iterator[tuple[str, str, str]]:
    """Yield the rest of what `recipe` asserts."""
    for part, line in recipe.parts.items():
        yield part, HAS_NAME, f"name:{_as_name(line.name)}"
        if line.number:
            yield part, HAS_NUMBER, f"number:{line.number}"
    for step in recipe.steps:
        entity = step_entity(recipe.product, step.id)
        for part in step.works_on:
            yield entity, WORKS_ON, part
        for material in step.materials:
            yield entity, USES_MATERIAL, f"material:{material}"
        for standard in step.standards:
            yield entity, "meets", f"standard:{_as_name(standard)}"
        for precaution in step.precautions:
            yield entity, "has_precaution", f"precaution:{_as_name(precaution)}"


def bare_name(relation: str, tail: str) -> str:
    """A fact's tail as a recipe writes it: `scraper` for `tool:scraper`."""
    return tail.removeprefix(PREFIXES.get(relation, ""))


def corrected(wrong: tuple[str, str, str], head: str, relation: str, tail: str) -> tuple[str, str, str]:
    """`wrong` with those of its parts that are given. In a recipe's fact, a tail gets the prefix of its relation."""
    relation, bare = relation or wrong[1], bare_name(wrong[1], wrong[2])
    of_recipe = bare != wrong[2] or (wrong[1] == PICKS and "/" in wrong[0])
    prefix = PREFIXES.get(relation, "") if of_recipe else ""
    return head or wrong[0], relation, prefix + (tail or bare).removeprefix(prefix)


def _as_name(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())[:500]
