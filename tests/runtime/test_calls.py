import asyncio

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from kitter.client import AsyncClient, Client
from kitter.errors import KitterError, NotFound, Unavailable
from kitter.v1.graph_pb2 import GetRecipeRequest, ListProductsRequest
from kitter.v1.graph_pb2_grpc import GraphServiceStub
from support.services import running


async def test_health_is_open_and_all_else_needs_this_cells_secret(own_home):
    async with (
        running(own_home, "graph") as runtime,
        grpc.aio.insecure_channel(runtime.settings.address_of("graph")) as channel,
    ):
        answer = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert answer.status == health_pb2.HealthCheckResponse.SERVING
        for headers in ((), [("authorization", "Bearer wrong")]):
            with pytest.raises(grpc.aio.AioRpcError) as refusal:
                await GraphServiceStub(channel).ListProducts(ListProductsRequest(), metadata=headers)
            assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED

        listing = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo(
            iter([reflection_pb2.ServerReflectionRequest(list_services="")]),
            metadata=[("authorization", f"Bearer {runtime.home.secret()}")],
        )
        (services,) = [response.list_services_response.service async for response in listing]
        assert "kitter.v1.GraphService" in [service.name for service in services]

        neighbour = AsyncClient(runtime.settings.addresses, runtime.home.secret(), "another-cell")
        with pytest.raises(KitterError, match="belongs to the cell 'cell'"):
            await neighbour.graph.ListProducts(ListProductsRequest())
        await neighbour.close()


async def test_the_client_finds_the_running_cell_and_raises_kitters_errors(own_home):
    def ask():
        with Client.local() as cell:
            assert cell.graph.GetRecipe(GetRecipeRequest(product="gearbox")).recipe.version == 1
            with pytest.raises(NotFound, match="no version 7"):
                cell.graph.GetRecipe(GetRecipeRequest(product="gearbox", version=7))

    async with running(own_home, "graph"):
        await asyncio.to_thread(ask)
    with pytest.raises(Unavailable, match="no cell is running"):
        Client.local()
