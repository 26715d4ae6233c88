from kitter.recipes.gaps import gap_question, predictions_from
from kitter.v1.inference_pb2 import Candidate, Ranking, RankResponse
from support.paper_bench import recipe_of

RECIPE = recipe_of(("a", {"base": 1}, []), ("b", None, ["a"]), ("c", None, ["b"]), spare={"nut": 8, "pin": 1})


def suggested(*answers):
    rankings = [Ranking(candidates=[Candidate(name=name, probability=p)]) for name, p in answers]
    predictions = predictions_from(RECIPE, RankResponse(rankings=rankings, threshold=0.6))
    return [(each.suggestion.part, each.suggestion.count) for each in predictions]


def test_only_gaps_are_asked_about_and_only_what_the_bill_has_left_is_a_candidate():
    question = gap_question(RECIPE)
    assert [(query.triple.head, list(query.candidates)) for query in question.queries] == [
        ("thing/b", ["nut", "pin"]),
        ("thing/c", ["nut", "pin"]),
    ]
    assert gap_question(recipe_of(("a", {"base": 1}, []))) is None


def test_the_bill_gives_the_count():
    assert suggested(("nut", 0.9), ("pin", 0.9)) == [("nut", 8), ("pin", 1)]
    assert suggested(("nut", 0.9), ("nut", 0.9)) == [("nut", 4), ("nut", 4)]


def test_it_abstains_when_unsure_or_when_two_steps_claim_one_part():
    assert suggested(("nut", 0.5), ("pin", 0.9)) == [("", 0), ("pin", 1)]
    assert suggested(("pin", 0.9), ("pin", 0.9)) == [("", 0), ("", 0)]
