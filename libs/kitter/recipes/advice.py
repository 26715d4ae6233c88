"""Turn what a link model finds in a recipe into proposals for review."""

from collections.abc import Iterable

from kitter.knowledge.facts import proposal, triple_of
from kitter.links.predictor import Predictor
from kitter.recipes.check import find_problems, refuse_errors
from kitter.recipes.facts import PICKS
from kitter.recipes.findings import Finding, model_findings
from kitter.recipes.model import Recipe
from kitter.recipes.wire import from_message
from kitter.v1.graph_pb2 import Fact
from kitter.v1.inference_pb2 import JudgeRecipeRequest, JudgeRecipeResponse, RecipeFinding


def model_source(predictor: Predictor) -> str:
    return f"model:{predictor.card.version}"


def proposals_of(recipe: Recipe, findings: Iterable[Finding], source: str) -> list[Fact]:
    """What is missing and has room in the recipe. To change what the recipe states is the engineer's part."""
    left = recipe.parts_left()
    return [
        proposal(each.fact, source=source, confidence=each.probability, because=each.because, count=each.count)
        for each in findings
        if each.kind != "implausible" and (each.fact[1] != PICKS or each.fact[2] in left)
    ]


def judge_recipe(request: JudgeRecipeRequest, predictor: Predictor) -> JudgeRecipeResponse:
    recipe = from_message(request.recipe)
    refuse_errors(find_problems(recipe))
    found = model_findings(recipe, predictor)
    return JudgeRecipeResponse(
        findings=[
            RecipeFinding(step=each.step, message=each.message, suggestion=triple_of(each.fact)) for each in found
        ],
        proposals=proposals_of(recipe, found, model_source(predictor)),
    )
