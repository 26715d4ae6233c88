"""Serve the cell's link model."""

import asyncio

from kitter.links.predictor import Predictor
from kitter.runtime.models import Serving
from kitter.runtime.service import Runtime, run
from kitter.v1.inference_pb2 import (
    JudgeRecipeRequest,
    JudgeRecipeResponse,
    JudgeRequest,
    JudgeResponse,
    RankRequest,
    RankResponse,
)
from kitter.v1.inference_pb2_grpc import InferenceServiceServicer, add_InferenceServiceServicer_to_server


class Servicer(InferenceServiceServicer):
    """Works in threads, so that a large batch holds up neither health checks nor small questions."""

    def __init__(self, model: Serving[Predictor]) -> None:
        self._model = model

    async def Rank(self, request: RankRequest, _: object) -> RankResponse:
        return await asyncio.to_thread(self._model.current.answer, request)

    async def Judge(self, request: JudgeRequest, _: object) -> JudgeResponse:
        return await asyncio.to_thread(self._model.current.verdict, request)

    async def JudgeRecipe(self, request: JudgeRecipeRequest, _: object) -> JudgeRecipeResponse:
        from kitter.recipes.advice import judge_recipe  # networkx is too slow to import at the service's start.

        return await asyncio.to_thread(judge_recipe, request, self._model.current)


async def main(runtime: Runtime) -> None:
    model = Serving(runtime, "links", Predictor.load)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(model.follow())
        await runtime.serve(add_InferenceServiceServicer_to_server, Servicer(model))


if __name__ == "__main__":
    run("inference", main)
