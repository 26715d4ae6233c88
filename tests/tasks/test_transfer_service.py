import pytest

from kitter.errors import NotFound
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.events_pb2 import Event
from kitter.v1.experience_pb2 import ApproveTaskRequest
from kitter.v1.fact_pb2 import Triple
from kitter.v1.graph_pb2 import ListFactsRequest
from kitter.v1.moves_pb2 import OUTCOME_DELIVERED, MoveEnded
from support.services import running, until

GEAR = pb.Workpiece(name="spur-gear", size_m=[0.056, 0.056, 0.016], mass_kg=0.22)


async def test_a_transferred_task_is_rehearsed_approved_and_then_proven(own_home):
    async with running(own_home, "graph", "transfer") as runtime:
        client = runtime.client

        async def deliver(workpiece=GEAR):
            return await client.transfer.Transfer(pb.TransferRequest(skill="deliver", workpiece=workpiece))

        async def is_proven():
            return (await deliver()).task.standing == pb.STANDING_PROVEN

        plan = await deliver()
        assert (plan.source, plan.task.standing) == ("bin-spur-gear", pb.STANDING_UNAPPROVED)
        task = (await client.graph.ApproveTask(ApproveTaskRequest(cell=plan.cell, task=plan.task, person="kim"))).task
        assert (await deliver()).task.standing == pb.STANDING_APPROVED
        await runtime.log.publish(Event(move_ended=MoveEnded(request_id="r1", outcome=OUTCOME_DELIVERED, task=task)))
        await until(is_proven)

        pages = client.graph.ListFacts(ListFactsRequest(pattern=Triple(relation="templateof")))
        heads = {fact.triple.head async for page in pages for fact in page.facts}
        assert {f"template:{task.id}", f"template:{task.template}"} <= heads

        cup = (await deliver(pb.Workpiece(name="nut"))).task
        assert (cup.template, cup.standing) == ("deliver-cup", pb.STANDING_OWN)
        with pytest.raises(NotFound, match=r"passes its rehearsal.*bin-spur-gear to slot-1"):
            await deliver(pb.Workpiece(name="spur-gear", size_m=[0.51, 0.056, 0.016], mass_kg=0.22))
        skills = (await client.transfer.ListSkills(pb.ListSkillsRequest())).skills
        assert [(each.name, each.fine_grained) for each in skills] == [
            ("deliver", False),
            ("press", True),
            ("seat", True),
        ]
