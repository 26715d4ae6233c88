"""The inference service, as a process behind gRPC."""

import pytest

from kitter.errors import BadInput
from kitter.launch.launcher import launch
from kitter.links.predictor import Predictor
from kitter.settings import Settings
from kitter.v1.fact_pb2 import Triple
from kitter.v1.inference_pb2 import JudgeRequest, Query, RankRequest


async def test_it_ranks_judges_and_refuses(model_of, facts_of, own_home):
    *facts, missing = (Triple(head=head, relation=relation, tail=tail) for head, relation, tail in facts_of("pump"))
    query = Query(triple=Triple(head=missing.head, relation="picks"))
    request = RankRequest(queries=[query], facts=facts, top=2)
    async with launch(Settings(home=own_home, link_model=model_of("auto")), ["inference"], "simulated") as runtime:
        service = runtime.client.inference
        answer = await service.Rank(request)
        assert answer == Predictor.load(model_of("auto")).answer(request)
        assert answer.rankings[0].candidates[0].name == missing.tail

        wrong = Triple(head=missing.head, relation="picks", tail="part0S")
        verdict = await service.Judge(JudgeRequest(claims=[missing, wrong], facts=facts))
        assert [judgment.holds for judgment in verdict.judgments] == [True, False]
        assert verdict.judgments[0].because == answer.rankings[0].candidates[0].because
        assert not (await service.Judge(JudgeRequest())).judgments

        for bad, message in [
            (RankRequest(queries=[query]), "query 1: unknown entity 'pump/step7'"),  # Facts last for one call.
            (RankRequest(queries=[Query(triple=missing)], facts=facts), "query 1: exactly one"),
            (RankRequest(queries=[query], facts=[query.triple]), "fact 1: head, relation and tail"),
            (RankRequest(queries=[query] * 201, facts=facts), "the limit is 200"),
            (RankRequest(queries=[query], facts=facts, top=101), "the limit is 100"),
        ]:
            with pytest.raises(BadInput, match=message):
                await service.Rank(bad)
