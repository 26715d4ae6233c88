"""The order in which a product is built once, so that a fixture place can be taught from it."""

import networkx

from kitter.errors import BadInput
from kitter.recipes.model import Recipe, Step
from kitter.recipes.wire import part_counts
from kitter.v1.setup_pb2 import BuildStage


def guided_build(recipe: Recipe) -> list[BuildStage]:
    stages = [BuildStage(text="Empty the fixture")] + [
        BuildStage(step=step.id, text=step.text, added=part_counts(_seen_parts(step))) for step in _in_order(recipe)
    ]
    if not any(stage.added for stage in stages):
        raise BadInput(
            f"no step of {recipe.product!r} has both `parts` and `evidence: fixture`, so there is nothing to teach"
        )
    return stages


def _seen_parts(step: Step) -> dict[str, int]:
    return dict(step.parts or {}) if step.evidence == "fixture" else {}


def _in_order(recipe: Recipe) -> list[Step]:
    """As they are listed, but for one that is listed ahead of a step that it comes after."""
    ranks = {step.id: rank for rank, step in enumerate(recipe.steps)}
    later = networkx.DiGraph(
        {ranks[step.id]: [ranks[other] for other in step.after] for step in recipe.steps}
    ).reverse()
    return [recipe.steps[rank] for rank in networkx.lexicographical_topological_sort(later)]
