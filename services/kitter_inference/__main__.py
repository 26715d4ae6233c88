"""Serve the link model in the folder that the settings name."""

import asyncio

from kitter.links.predictor import Predictor
from kitter.runtime.service import Runtime, run
from kitter.v1.inference_pb2 import JudgeRequest, JudgeResponse, RankRequest, RankResponse
from kitter.v1.inference_pb2_grpc import InferenceServiceServicer, add_InferenceServiceServicer_to_server


class Servicer(InferenceServiceServicer):
    """Works in threads, so that a large batch holds up neither health checks nor small questions."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor

    async def Rank(self, request: RankRequest, _: object) -> RankResponse:
        return await asyncio.to_thread(self._predictor.answer, request)

    async def Judge(self, request: JudgeRequest, _: object) -> JudgeResponse:
        return await asyncio.to_thread(self._predictor.verdict, request)


async def main(runtime: Runtime) -> None:
    await runtime.serve(add_InferenceServiceServicer_to_server, Servicer(Predictor.load(runtime.settings.link_model)))


if __name__ == "__main__":
    run("inference", main)
