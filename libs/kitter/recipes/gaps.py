"""Ask the link model about the steps whose parts a recipe does not give, and turn its answers into suggestions."""

from collections import Counter

from kitter.recipes.facts import PICKS, recipe_facts, step_entity
from kitter.recipes.model import Recipe
from kitter.v1.events_pb2 import Prediction
from kitter.v1.fact_pb2 import Triple
from kitter.v1.inference_pb2 import Query, RankRequest, RankResponse
from kitter.v1.recipe_pb2 import PartCount


def gap_question(recipe: Recipe) -> RankRequest | None:
    """One `(step, picks, ?)` for each gap, among the parts that the bill has left. None if there is nothing to ask."""
    candidates = sorted(recipe.parts_left())
    queries = [
        Query(triple=Triple(head=step_entity(recipe.product, step), relation=PICKS), candidates=candidates)
        for step in _gaps(recipe)
    ]
    if not queries or not candidates:
        return None
    facts = [Triple(head=head, relation=relation, tail=tail) for head, relation, tail in recipe_facts(recipe)]
    return RankRequest(queries=queries, facts=facts, top=1)


def predictions_from(recipe: Recipe, answer: RankResponse) -> list[Prediction]:
    """Suggest a part for each gap, or abstain: when the model is unsure, or the bill does not settle the count."""
    best = {
        step: ranking.candidates[0]
        for step, ranking in zip(_gaps(recipe), answer.rankings, strict=True)
        if ranking.candidates
    }
    left = recipe.parts_left()
    claims = Counter(candidate.name for candidate in best.values())
    predictions = []
    for step, candidate in best.items():
        prediction = Prediction(step=step, probability=candidate.probability, because=candidate.because)
        count, remainder = divmod(left[candidate.name], claims[candidate.name])
        if candidate.probability >= answer.threshold and count and not remainder:
            prediction.suggestion.CopyFrom(PartCount(part=candidate.name, count=count))
        predictions.append(prediction)
    return predictions


def _gaps(recipe: Recipe) -> list[str]:
    return [step.id for step in recipe.steps if step.parts is None]
