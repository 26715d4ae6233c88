"""Answer from the templates in the folder, the cell's experience in the graph, and a rehearsal."""

import asyncio
from functools import lru_cache

import structlog

from kitter.cell.setup import wire
from kitter.cell.setup.layout import with_layout
from kitter.errors import BadInput
from kitter.robot.recorded import Recorded
from kitter.robot.rehearsal import reach_problems
from kitter.runtime.channels import stream_errors
from kitter.runtime.service import Runtime
from kitter.tasks.choice.gcn import Gcn
from kitter.tasks.facts import TEMPLATES_SOURCE, neighbours_in, template_facts
from kitter.tasks.repertoire import Repertoire
from kitter.tasks.stage import Stage
from kitter.tasks.templates import TemplateFolder
from kitter.upgrades.shelf import Shelf
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.experience_pb2 import ListExperienceRequest
from kitter.v1.graph_pb2 import FACT_STATUS_ACCEPTED, AddFactsRequest, ListFactsRequest
from kitter.v1.motion_pb2 import ListPlacesRequest
from kitter.v1.transfer_pb2_grpc import TransferServiceServicer

logger = structlog.get_logger()
_loaded = lru_cache(maxsize=1)(Gcn.load)


class Servicer(TransferServiceServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._folder = TemplateFolder(runtime.settings.templates)
        self._stage = Stage(runtime.cell)
        self._in_graph: object = None
        self._turn = asyncio.Lock()

    async def Transfer(self, request: pb.TransferRequest, _: object) -> pb.TransferResponse:
        route = self._stage.route(request, await self._recorded(request))
        async with self._turn:
            repertoire = await self._repertoire(route.workpiece.name)
            task = await asyncio.to_thread(repertoire.task_for, request.skill, route.workpiece, route.rehearse)
            await self._describe_templates()
        return pb.TransferResponse(task=task, cell=self._runtime.settings.cell_id, source=route.source)

    async def ListSkills(self, request: pb.ListSkillsRequest, _: object) -> pb.ListSkillsResponse:
        return pb.ListSkillsResponse(skills=(await self._repertoire()).skills())

    async def JudgeReach(self, request: pb.JudgeReachRequest, _: object) -> pb.JudgeReachResponse:
        def judge() -> list[str]:
            return reach_problems(with_layout(self._runtime.cell, wire.from_message(request.layout)))

        async with self._turn:
            return pb.JudgeReachResponse(problems=await asyncio.to_thread(judge))

    async def _recorded(self, request: pb.TransferRequest) -> dict[str, Recorded]:
        """Motion is asked only about a place that the cell file lacks, so a unit can start without it."""
        if {request.source, request.target} <= {"", *self._runtime.cell.places}:
            return {}
        places = (await self._runtime.client.motion.ListPlaces(ListPlacesRequest())).places
        return {each.name: Recorded(joints_rad=tuple(each.joints_rad), opening_m=each.opening_m) for each in places}

    async def _repertoire(self, *objects: str) -> Repertoire:
        graph, templates = self._runtime.client.graph, self._folder.templates()
        with stream_errors("graph"):
            pages = graph.ListExperience(ListExperienceRequest(cell=self._runtime.settings.cell_id))
            experience = [each async for page in pages for each in page.experience]
            names = {
                *objects,
                *(t.object.name for t in templates.values()),
                *(e.task.workpiece.name for e in experience),
            }
            about = graph.ListFacts(ListFactsRequest(heads=sorted(names), status=FACT_STATUS_ACCEPTED))
            facts = [fact async for page in about for fact in page.facts]
        folder = Shelf.of(self._runtime.settings, "tasks").serving_if_any()
        model = await asyncio.to_thread(_loaded, folder) if folder else None
        return Repertoire(templates, experience, neighbours_in(facts), model)

    async def _describe_templates(self) -> None:
        """Not at the start, since a backup is restored only into a store that nothing has written to."""
        if (templates := self._folder.templates()) is not self._in_graph:
            request = AddFactsRequest(facts=template_facts(templates), replaced_sources=[TEMPLATES_SOURCE])
            try:
                await self._runtime.client.graph.AddFacts(request)
            except BadInput as error:
                logger.warning("the graph refuses the templates' facts", cause=str(error))
            self._in_graph = templates
